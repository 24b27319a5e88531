// Reads another Patchwork's API politely: one request at a time, and only from the host that the operator named.
import { setTimeout as sleep } from 'node:timers/promises';
import { asError } from 'catch-unknown';
import type { Static, TSchema } from 'typebox';
import Value from 'typebox/value';
import { retryAfter, retryDelay } from '../../../webhooks/schedule.ts';

const DEFAULT_LIMITS = {
  /** A large Patchwork can take a minute for a late page. */
  timeoutMs: 120_000,
  /** This holds the largest mail that the archive takes, as JSON. */
  maxBytes: 128 * 1024 * 1024,
  /** The waits between this many tries add up to about two and a half minutes. */
  maxTries: 10,
};
const MAX_REDIRECTS = 5;
/** The most that Patchwork allows by default. A site that allows fewer sends fewer. */
const PER_PAGE = '250';
const PASSING_STATUSES = new Set([408, 429, 500, 502, 503, 504]);

export interface ClientOptions extends Partial<typeof DEFAULT_LIMITS> {
  token?: string;
  /** The pause before each request. */
  pauseMs?: number;
  onRetry?(reason: string, waitMs: number): void;
  wait?: (ms: number) => Promise<unknown>;
}

/** The server answered, and asking again would not change the answer. */
export class Refusal extends Error {
  constructor(
    message: string,
    readonly status: number | null = null,
  ) {
    super(message);
  }
}

/** Takes the address of any version of the API, or that of the site. Version 1.0 has no comments, so the newest is used for it. */
export function toApiUrl(typed: URL): URL {
  const path = typed.pathname.replace(/\/+$/, '');
  const api = /^.*\/api(?:\/\d+\.\d+)?(?=\/|$)/.exec(path)?.[0] ?? `${path.split('/project/')[0]}/api`;
  return new URL(`${typed.origin}${api.replace(/\/1\.0$/, '')}/`);
}

function parseAnswer<Schema extends TSchema>(url: URL, body: Buffer, schema: Schema): Static<Schema> {
  let answer: unknown;
  try {
    answer = JSON.parse(body.toString(), (_, value: unknown) =>
      // PostgreSQL cannot store a NUL.
      typeof value === 'string' ? value.replaceAll('\0', '\ufffd') : value,
    );
  } catch {
    const start = JSON.stringify(body.toString('utf8', 0, 60));
    throw new Refusal(`expected JSON from Patchwork's API at ${url.href}, got ${start}`);
  }
  // A large project's lists are held in memory, so only the fields in use are kept.
  if (Value.Check(schema, answer)) return Value.Clean(schema, answer) as Static<Schema>;
  const [problem] = Value.Errors(schema, answer);
  throw new Refusal(
    `expected an answer of Patchwork's API at ${url.href}, but "${problem?.instancePath || '/'}" ${problem?.message}`,
  );
}

export class PatchworkClient {
  private readonly options: ClientOptions & typeof DEFAULT_LIMITS;

  constructor(
    readonly api: URL,
    options: ClientOptions = {},
  ) {
    this.options = { ...DEFAULT_LIMITS, ...options };
  }

  async get<Schema extends TSchema>(path: string, schema: Schema): Promise<Static<Schema>> {
    const url = new URL(path, this.api);
    return parseAnswer(url, (await this.request(url)).body, schema);
  }

  /** Gives each page of a list. `schema` describes a whole page. */
  async *pages<Schema extends TSchema>(path: string, schema: Schema, filters: Record<string, string> = {}) {
    const url = new URL(path, this.api);
    url.search = new URLSearchParams({ ...filters, per_page: PER_PAGE }).toString();
    for (let page = 1; ;) {
      const { body, headers } = await this.request(url);
      yield parseAnswer(url, body, schema);
      const next = /<([^<>]*)>\s*;\s*rel="?next\b/.exec(headers.get('link') ?? '')?.[1];
      if (next === undefined) return;
      // Only the number is taken, because a Patchwork behind a proxy often has the wrong address for itself.
      if (Number(URL.parse(next, url.href)?.searchParams.get('page')) !== ++page)
        throw new Refusal(`expected ${url.href} to link to page ${page}, got ${next}`);
      url.searchParams.set('page', String(page));
    }
  }

  /** Downloads the path of an address that the server gave, from the server itself. */
  async download(link: string): Promise<Buffer> {
    const url = new URL(this.api.origin);
    url.pathname = URL.parse(link, this.api.href)?.pathname ?? link;
    return (await this.request(url, '*/*')).body;
  }

  private async request(url: URL, accept = 'application/json') {
    const { maxTries, pauseMs, timeoutMs, wait = sleep } = this.options;
    if (pauseMs) await wait(pauseMs);
    for (let tries = 1; ; tries++) {
      const signal = AbortSignal.timeout(timeoutMs);
      let reason: string;
      let heldUntil = 0;
      try {
        const response = await this.follow(url, accept, signal);
        const { status, headers } = response;
        if (response.ok) return { headers, body: await this.readBody(url, response) };
        await response.body?.cancel();
        reason = `the answer had the status ${status}`;
        if (!PASSING_STATUSES.has(status)) throw new Refusal(`cannot read ${url.href}: ${reason}`, status);
        heldUntil = retryAfter(headers.get('retry-after') ?? undefined, Date.now());
      } catch (error) {
        if (error instanceof Refusal) throw error;
        reason = signal.aborted
          ? `no whole answer came within ${timeoutMs / 1000} seconds`
          : asError(asError(error).cause ?? error).message || 'the connection failed';
      }
      if (tries >= maxTries) throw new Error(`cannot read ${url.href} after ${tries} tries: ${reason}`);
      const waitMs = Math.max(heldUntil - Date.now(), retryDelay(tries, Math.random()));
      this.options.onRetry?.(`cannot read ${url.href}: ${reason}`, waitMs);
      await wait(waitMs);
    }
  }

  private async follow(first: URL, accept: string, signal: AbortSignal): Promise<Response> {
    const { token } = this.options;
    const headers = {
      accept,
      'user-agent': 'patchtrail (migrate-patchwork)',
      ...(token && { authorization: `Token ${token}` }),
    };
    for (let [url, redirects] = [first, 0]; redirects <= MAX_REDIRECTS; redirects++) {
      const response = await fetch(url, { headers, signal, redirect: 'manual' });
      const location = response.headers.get('location');
      if (response.status < 300 || response.status >= 400 || location === null) return response;
      await response.body?.cancel();
      const target = URL.parse(location, url.href);
      if (target?.origin !== this.api.origin)
        throw new Refusal(
          `${url.href} redirects to ${location}, and only ${this.api.origin} is asked; give that address if you trust it`,
        );
      url = target;
    }
    throw new Refusal(`${first.href} redirects more than ${MAX_REDIRECTS} times`);
  }

  private async readBody(url: URL, { body }: Response): Promise<Buffer> {
    const { maxBytes } = this.options;
    const chunks: Uint8Array[] = [];
    let size = 0;
    for await (const chunk of (body ?? []) as AsyncIterable<Uint8Array>) {
      if ((size += chunk.length) > maxBytes)
        throw new Refusal(`the answer of ${url.href} is over the limit of ${maxBytes} bytes`);
      chunks.push(chunk);
    }
    return Buffer.concat(chunks);
  }
}
