import { DAY_MS, HOUR_MS } from '../store/time.ts';

const FIRST_DELAY_MS = 2000;
const GROWTH = 1.5;
const LONGEST_DELAY_MS = 6 * HOUR_MS;
const LONGEST_HOLD_MS = DAY_MS;
/** The delays between this many tries add up to about three days. */
export const MAX_TRIES = 34;

/** Returns the wait after a number of failed tries. `random`, from 0 to 1, varies it by up to a fifth either way. */
export function retryDelay(tries: number, random: number): number {
  return Math.round(
    Math.min(FIRST_DELAY_MS * GROWTH ** (tries - 1), LONGEST_DELAY_MS) * (0.8 + 0.4 * random),
  );
}

/** The time that a Retry-After header names, in seconds or as a date; 0 when it names none. */
export function retryAfter(header: string | undefined, now: number): number {
  const typed = header?.trim() ?? '';
  const time = /^\d+$/.test(typed) ? now + 1000 * Number(typed) : Date.parse(typed);
  return time > now ? Math.min(time, now + LONGEST_HOLD_MS) : 0;
}
