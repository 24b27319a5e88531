// Reads another Patchwork's API politely: one request at a time, and only from the host that the operator named.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Static, TSchema } from 'typebox';
import Value from 'typebox/value';
import { Refusal, WebClient, type WebOptions } from '../../sources/web/client.ts';

export { Refusal };

const DEFAULT_LIMITS = {
  /** A large Patchwork can take a minute for a late page. */
  timeoutMs: 120_000,
  /** This holds the largest mail that the archive takes, as JSON. */
  maxBytes: 128 * 1024 * 1024,
  /** The waits between this many tries add up to about two and a half minutes. */
  maxTries: 10,
  /** No later poll would go on with a migration, so it waits for as long as the server asks. */
  maxWaitMs: Infinity,
};
/** The most that Patchwork allows by default. A site that allows fewer sends fewer. */
const PER_PAGE = '250';

export interface ClientOptions extends WebOptions {
  token?: string;
  /** The pause before each request. */
  pauseMs?: number;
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
  private readonly web: WebClient;

  constructor(
    readonly api: URL,
    private readonly options: ClientOptions = {},
  ) {
    this.web = new WebClient({ ...DEFAULT_LIMITS, ...options });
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
    const { token, pauseMs, wait = sleep } = this.options;
    if (pauseMs) await wait(pauseMs);
    const headers = { accept, ...(token && { authorization: `Token ${token}` }) };
    return this.web.get(url, { headers, within: new URL(this.api.origin) });
  }
}
