// A polite HTTP client: one request at a time to a host, with back-off, and with limits on time and size.
import { unescape } from 'node:querystring';
import { buffer } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { request, type Dispatcher } from 'undici';
import { backOff, retryAfter } from '../../queue/back-off.ts';
import { gunzipped, type Chunks } from '../chunks.ts';
import { Busy, describeFailure, Refusal, RetryLater, withoutCredentials } from './errors.ts';
import { agentFromEnvironment, inTurn, USER_AGENT } from './manners.ts';

export { inTurn, Refusal, RetryLater, USER_AGENT, withoutCredentials };

const RETRIES = { firstMs: 2000, growth: 1.5, jitter: 0.2 };
const DEFAULT_LIMITS = {
  /** The time for one whole answer. An index or a manifest comes well within it. */
  timeoutMs: 120_000,
  /** The size of one answer, both as it is sent and once it is unpacked. */
  maxBytes: 64 * 1024 * 1024,
  /** These are enough for a hiccup. An outage is left to the next poll. */
  maxTries: 3,
  /** A longer Retry-After ends in `RetryLater`. */
  maxWaitMs: 60_000,
};
/** However long a large answer may take, the server must not be silent for longer than this. */
const MAX_SILENCE_MS = 120_000;
const MAX_REDIRECTS = 5;
const REDIRECT_STATUSES = new Set([301, 302, 303, 307, 308]);
const NOT_MODIFIED = 304;

export interface WebOptions extends Partial<typeof DEFAULT_LIMITS> {
  onRetry?(reason: string, waitMs: number): void;
  wait?: (ms: number) => Promise<unknown>;
}

/** What a server says of a file, so that it can be asked later whether the file has changed. */
export interface Validators {
  etag?: string | undefined;
  lastModified?: string | undefined;
}

export interface WebRequest extends Partial<Pick<typeof DEFAULT_LIMITS, 'timeoutMs' | 'maxBytes'>> {
  signal?: AbortSignal | undefined;
  /** These are sent only to the origin that was asked, as are the credentials in its URL. */
  headers?: Record<string, string>;
  validators?: Validators | undefined;
  /** A redirect is followed only to a URL that starts with this one. */
  within?: URL;
  /** Unpacks a gzipped file, whether or not the server calls that its Content-Encoding. */
  gunzip?: boolean;
  /** Asks for the file's own bytes. A server may still call a .gz file's gzip its Content-Encoding. */
  asStored?: boolean;
}

export interface Answer<Body> {
  /** The URL that answered, after redirects and without credentials. */
  url: URL;
  headers: Headers;
  validators: Validators;
  /** The file still matches the request's validators. The body is then empty. */
  isUnchanged: boolean;
  body: Body;
}

async function* limited(chunks: Chunks, maxBytes: number, what: string): Chunks {
  let size = 0;
  for await (const chunk of chunks) {
    if ((size += chunk.length) > maxBytes)
      throw new Refusal(`${what} is over the limit of ${maxBytes} bytes`);
    yield chunk;
  }
}

function headersFor(first: URL, url: URL, { headers, validators, asStored }: WebRequest) {
  const login = unescape(`${first.username}:${first.password}`);
  return {
    'user-agent': USER_AGENT,
    'accept-encoding': asStored ? 'identity' : 'gzip',
    // Apache's ETag for an answer that it compressed never matches, unless its suffix is left out.
    'if-none-match': validators?.etag?.replace(/^(.*)-gzip"$/, '$&, $1"'),
    'if-modified-since': validators?.lastModified,
    ...(url.origin === first.origin && {
      authorization: login === ':' ? undefined : `Basic ${Buffer.from(login).toString('base64')}`,
      ...headers,
    }),
  };
}

function redirectTarget(from: URL, location: string, within: URL | undefined): URL {
  const parsed = URL.parse(location, from.href);
  if (!parsed || !/^https?:$/.test(parsed.protocol))
    throw new Refusal(`expected ${from.href} to redirect to an HTTP URL, got ${JSON.stringify(location)}`);
  const target = withoutCredentials(parsed);
  const prefix = within ? withoutCredentials(within).href : '';
  if (target.href.startsWith(prefix)) return target;
  throw new Refusal(
    `${from.href} redirects to ${target.href}, and only ${prefix} is asked; give that address if you trust it`,
  );
}

export class WebClient {
  private readonly options: WebOptions & typeof DEFAULT_LIMITS;
  private dispatcher?: Dispatcher;

  constructor(options: WebOptions = {}) {
    this.options = { ...DEFAULT_LIMITS, ...options };
  }

  /** Reads a whole answer into memory. */
  get(url: URL, options: WebRequest = {}): Promise<Answer<Buffer>> {
    return this.read(url, options, buffer);
  }

  /**
   * Hands the body to `consume` as it comes, anew for each try. The host is asked nothing else meanwhile.
   * Throws a `Refusal`, a `RetryLater`, the signal's reason, or a plain error for an outage.
   */
  async read<Body>(url: URL, options: WebRequest, consume: (body: Chunks) => Promise<Body>) {
    const { signal } = options;
    const { maxTries, maxWaitMs, wait = (ms: number) => sleep(ms, null, { signal }) } = this.options;
    const failure = `cannot read ${withoutCredentials(url).href}`;
    for (let tries = 1; ; tries++) {
      try {
        return await this.follow(url, options, consume);
      } catch (error) {
        signal?.throwIfAborted();
        if (error instanceof Refusal) throw error;
        const reason = describeFailure(error);
        const retryAt = error instanceof Busy ? error.retryAt : 0;
        const heldMs = retryAt - Date.now();
        if (heldMs > (tries < maxTries ? maxWaitMs : 0)) {
          const time = new Date(retryAt).toISOString();
          throw new RetryLater(`${failure}: ${reason}, and the server asks to wait until ${time}`, retryAt);
        }
        if (tries >= maxTries)
          throw new Error(`${failure}${tries > 1 ? ` after ${tries} tries` : ''}: ${reason}`, {
            cause: error,
          });
        const waitMs = Math.max(heldMs, backOff(RETRIES, tries));
        this.options.onRetry?.(`${failure}: ${reason}`, waitMs);
        // A pause that the server asked for holds the other requests to it too.
        await (heldMs > 0 ? inTurn(url, () => wait(waitMs), signal) : wait(waitMs));
      }
    }
  }

  private async follow<Body>(first: URL, options: WebRequest, consume: (body: Chunks) => Promise<Body>) {
    let url = withoutCredentials(first);
    for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
      const result = await inTurn(url, () => this.ask(first, url, options, consume), options.signal);
      if (typeof result !== 'string') return result;
      url = redirectTarget(url, result, options.within);
    }
    throw new Refusal(`${withoutCredentials(first).href} redirects more than ${MAX_REDIRECTS} times`);
  }

  /** Makes one request. Returns the answer, or the location that it redirects to. */
  private async ask<Body>(
    first: URL,
    url: URL,
    options: WebRequest,
    consume: (body: Chunks) => Promise<Body>,
  ): Promise<Answer<Body> | string> {
    const { timeoutMs, maxBytes } = { ...this.options, ...options };
    const timeout = AbortSignal.timeout(timeoutMs);
    let response: Dispatcher.ResponseData | undefined;
    try {
      response = await request(url, {
        dispatcher: (this.dispatcher ??= agentFromEnvironment()),
        headers: headersFor(first, url, options),
        signal: AbortSignal.any(options.signal ? [options.signal, timeout] : [timeout]),
        headersTimeout: MAX_SILENCE_MS,
        bodyTimeout: MAX_SILENCE_MS,
      });
      const status = response.statusCode;
      const headers = new Headers(
        Object.entries(response.headers).map(([name, value]) => [name, String(value)]),
      );
      const location = headers.get('location');
      if (REDIRECT_STATUSES.has(status) && location !== null) return location;
      if (status === 408 || status === 429 || status >= 500)
        throw new Busy(
          status,
          retryAfter((name) => headers.get(name)),
        );
      const known = status === NOT_MODIFIED ? options.validators : undefined;
      if (status !== 200 && !known)
        throw new Refusal(`cannot read ${url.href}: the answer had the status ${status}`, status);

      let body = limited(response.body, maxBytes, `the answer of ${url.href}`);
      const isStoredPacked = options.asStored && /\.t?gz$/.test(url.pathname);
      const isEncoded = /gzip/i.test(headers.get('content-encoding') ?? '') && !isStoredPacked;
      for (const isPacked of [isEncoded, options.gunzip])
        if (isPacked) body = limited(gunzipped(body), maxBytes, `the unpacked answer of ${url.href}`);
      const validators = known ?? {
        etag: headers.get('etag') ?? undefined,
        lastModified: headers.get('last-modified') ?? undefined,
      };
      return { url, headers, validators, isUnchanged: !!known, body: await consume(body) };
    } catch (error) {
      throw timeout.aborted ? new Error(`no whole answer came within ${timeoutMs / 1000} seconds`) : error;
    } finally {
      response?.body.on('error', () => undefined).destroy();
    }
  }
}
