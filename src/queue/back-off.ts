// How long to wait before trying again.

export interface BackOff {
  firstMs: number;
  longestMs?: number;
  /** Each further failure multiplies the wait by this. */
  growth?: number;
  /** The wait varies by up to this share either way, so that clients do not come back together. */
  jitter?: number;
}

/** Returns the wait after this many failures in a row. */
export function backOff(
  { firstMs, longestMs = Infinity, growth = 2, jitter = 0 }: BackOff,
  failures: number,
  random = Math.random(),
): number {
  return Math.round(
    Math.min(firstMs * growth ** (failures - 1), longestMs) * (1 + jitter * (2 * random - 1)),
  );
}

/** A mistyped Retry-After must not stop a source or a webhook for good. */
const LONGEST_HOLD_MS = 24 * 3_600_000;

/** The time that an answer's Retry-After names, or 0. A date is read against the server's own clock. */
export function retryAfter(header: (name: string) => string | null | undefined, now = Date.now()): number {
  const value = header('retry-after')?.trim() ?? '';
  const serverNow = Date.parse(header('date') ?? '') || now;
  const holdMs = /^\d+$/.test(value) ? 1000 * Number(value) : Date.parse(value) - serverNow;
  return holdMs > 0 ? now + Math.min(holdMs, LONGEST_HOLD_MS) : 0;
}
