import { DAY_MS, HOUR_MS } from '../../store/time.ts';
import { formatCount } from './count.ts';

const UNITS = [
  ['year', 365 * DAY_MS],
  ['month', 30 * DAY_MS],
  ['day', DAY_MS],
  ['hour', HOUR_MS],
] as const;

/** A length of time, in the largest unit of which two have passed. */
export function formatAge(milliseconds: number): string {
  const [unit, length] = UNITS.find(([, each]) => milliseconds >= 2 * each) ?? ['minute', HOUR_MS / 60];
  return formatCount(Math.max(0, Math.floor(milliseconds / length)), unit);
}
