import { asError } from 'catch-unknown';

const CAUSES: Record<string, string> = {
  ECONNREFUSED: 'the connection was refused',
  ENOTFOUND: 'the host name was not found',
  ECONNRESET: 'the connection was cut before the answer was whole',
  UND_ERR_SOCKET: 'the connection was cut before the answer was whole',
  UND_ERR_RES_CONTENT_LENGTH_MISMATCH: 'the connection was cut before the answer was whole',
  ERR_SSL_WRONG_VERSION_NUMBER:
    'the server does not speak TLS on this port, so its URL may start with http://',
  Z_BUF_ERROR: 'the gzip data is cut short',
  Z_DATA_ERROR: 'the gzip data is damaged',
};

/** The server answered, and asking again at once would not change the answer. */
export class Refusal extends Error {
  constructor(
    message: string,
    readonly status: number | null = null,
  ) {
    super(message);
  }
}

/** The server asked for a longer pause than a request waits for. */
export class RetryLater extends Error {
  constructor(
    message: string,
    /** When the server may be asked again, in milliseconds since 1970. */
    readonly retryAt: number,
  ) {
    super(message);
  }
}

/** Returns the URL as it may stand in a message or a log. */
export function withoutCredentials(url: URL | string): URL {
  return Object.assign(new URL(url), { username: '', password: '' });
}

/** The server cannot answer now. `retryAt` is 0 unless it said when it can. */
export class Busy extends Error {
  constructor(
    status: number,
    readonly retryAt: number,
  ) {
    super(`the answer had the status ${status}`);
  }
}

export function describeFailure(error: unknown): string {
  const { code = '', message } = asError(error) as NodeJS.ErrnoException;
  return CAUSES[code] ?? (message || code || 'the connection failed');
}

/** The server sent something else in a file's place, such as an error page with status 200. */
export class WrongContent extends Refusal {
  constructor(expected: string, url: URL, body: Buffer) {
    const start = body.length > 0 ? JSON.stringify(body.toString('utf8', 0, 80)) : 'nothing';
    super(`expected ${expected} at ${withoutCredentials(url).href}, got ${start}`);
  }
}
