import { backOff } from '../queue/back-off.ts';
import { HOUR_MS } from '../store/time.ts';

export const RETRIES = { firstMs: 2000, growth: 1.5, longestMs: 6 * HOUR_MS, jitter: 0.2 };
/** A receiver that has recovered should not wait long, so a hold that it did not ask for is short. */
const LONGEST_OVERLOAD_HOLD_MS = 5 * 60_000;
/** With these, a receiver or its proxy says that it has too much to do. */
const OVERLOAD_STATUSES = new Set([429, 502, 503, 504]);
/** The delays between this many tries add up to about three days. */
export const MAX_TRIES = 34;

export function isOverload(status: number): boolean {
  return OVERLOAD_STATUSES.has(status);
}

/** Returns for how long a whole webhook waits after this many overloads in a row. */
export function overloadDelay(overloads: number): number {
  return Math.min(backOff(RETRIES, overloads), LONGEST_OVERLOAD_HOLD_MS);
}
