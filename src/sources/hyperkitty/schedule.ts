// What a HyperKitty source remembers between syncs, and which exports it asks for because of that.
import type { Span } from './export.ts';

const HOUR_MS = 3_600_000;
const DAY_MS = 24 * HOUR_MS;
/** Every sync asks for these days, which cover any time zone and most mail that was held up. */
const RECENT_MS = 2 * DAY_MS;
/** Late mail mostly belongs to a month that ended no longer ago than this. */
const WATCHED_MS = 31 * DAY_MS;
const WATCHED_PAUSE_MS = 6 * HOUR_MS;
const OLD_PAUSE_MS = 30 * DAY_MS;
/** An export is costly for the server, so a sync asks again for no more old months than these. */
const MAX_RECHECKS = 2;
const MAX_FAILED_PAUSE_MS = 6 * HOUR_MS;
/** Mail with a false Date lies before the first month or after the last. */
const [EARLIEST, LATEST] = [Date.UTC(1900, 0), Date.UTC(9999, 0)];
/** One export takes all that is older, so that a mail dated 1970 does not cost hundreds of requests. */
const FIRST_LISTS = Date.UTC(1995, 0);

export interface MonthState {
  readAt?: number;
  /** Stands for all of its mail. */
  digest?: string;
  /** A short hash of each of its mails, while it is watched. */
  keys?: string[] | undefined;
  failed?: { reason: string; tries: number; retryAt: number };
}

export interface ListState {
  /** The start of the oldest month. Undefined until the list's page is read. */
  first?: number;
  /** By the month's start. */
  months: Record<number, MonthState>;
  /** The keys of the last export of recent mail. */
  recent: string[];
}

export interface Month extends Span {
  id: number;
}

function monthOf(time: number, later = 0): number {
  const date = new Date(time);
  return Date.UTC(date.getUTCFullYear(), date.getUTCMonth() + later);
}

export const recentSpan = (now: number): Span => ({ start: now - RECENT_MS, end: LATEST });

export const isWatched = ({ end }: Month, time: number) => time < end + WATCHED_MS;

/** The first try again is at the next sync. */
export const retryTime = (tries: number, now: number) =>
  now + Math.min((tries - 1) * HOUR_MS, MAX_FAILED_PAUSE_MS);

/** Together with the recent days, they leave out no date. */
function monthsOf(first: number, since: number | null, now: number): Month[] {
  const months: Month[] = [];
  // The server's day can begin before ours or after it.
  const wanted = since === null ? EARLIEST : Math.max(EARLIEST, since - DAY_MS);
  const oldest = monthOf(Math.min(now, Math.max(first, wanted, FIRST_LISTS)));
  for (let id = oldest; id <= now; id = monthOf(id, 1))
    months.push({ id, start: id === oldest ? Math.min(id, wanted) : id, end: monthOf(id, 1) });
  return months;
}

/** Oldest first. Months that have failed go last, so that they keep no other mail out. */
export function dueMonths({ first, months }: ListState, since: number | null, now: number): Month[] {
  let rechecks = 0;
  const triesOf = ({ id }: Month) => months[id]?.failed?.tries ?? 0;
  return monthsOf(first ?? now, since, now)
    .filter((month) => {
      const { readAt, failed } = months[month.id] ?? {};
      if (failed || readAt === undefined) return true;
      if (isWatched(month, readAt)) return now - readAt >= WATCHED_PAUSE_MS;
      return now - readAt >= OLD_PAUSE_MS && ++rechecks <= MAX_RECHECKS;
    })
    .sort((a, b) => triesOf(a) - triesOf(b));
}
