// A cursor says how far a source has been read, where its history ends, and what it has passed over.
import { backOff } from '../../queue/back-off.ts';
import { isBefore } from '../../sources/is-before.ts';
import type { SourceBatch, SourceReader } from '../../sources/source.ts';
import { deleteSkippedMails } from '../../store/ingest/skipped-mails.ts';
import type { SourceRow, SourceSummary } from '../../store/ingest/sources.ts';
import type { Database } from '../../store/schema.ts';
import { DAY_MS, HOUR_MS } from '../../store/time.ts';
import type { Timing } from '../ingest/accept.ts';

/** Each try can cost the connection, so tries become rare. */
const REFETCHES = { firstMs: 2000, longestMs: HOUR_MS };
/** With this many, the fault is the server's and not a mail's, and the cursor waits. */
const MAX_UNFETCHED = 100;

/** The cursor moves past a mail that could not be fetched, and it is asked for again until it comes or is gone. */
interface UnfetchedMail {
  position: number;
  reason: string;
  tries: number;
  due: number;
}

export function unfetchedOf({ unfetched }: SourceSummary): UnfetchedMail[] {
  return JSON.parse(unfetched) as UnfetchedMail[];
}

export function skippedOf({ skipped }: SourceSummary): Record<string, number> {
  const counts = Object.entries(JSON.parse(skipped) as Record<string, number>);
  return Object.fromEntries(counts.sort(([a], [b]) => (a < b ? -1 : 1)));
}

/** History that comes late, because its file could not be read at first, is known by its date. */
export function timingOf(
  { raw, position }: SourceBatch['mails'][number],
  { kind, history_end, history_ended_at }: SourceSummary,
): Timing {
  const isLive = position > (history_end ?? Infinity);
  return {
    isLive,
    isVerifiable: isLive && (kind === 'imap' || kind === 'public-inbox'),
    isNews: isLive && (history_ended_at === null || !isBefore(raw, history_ended_at - DAY_MS)),
  };
}

/** Returns the change that starts a source again from its first mail. What was skipped will be counted again. */
export async function rewind(db: Database, name: string): Promise<Partial<SourceRow>> {
  await deleteSkippedMails(db, name);
  return { position: 0, state: null, unfetched: '[]', skipped: '{}' };
}

/** Where the history ends in a source that is new or has renumbered its mail. After a first sync, only duplicates are no news. */
export function historyEndOf(known: SourceSummary | undefined, { newestPosition }: SourceReader) {
  const isFirstSync =
    !known?.generation || (known.synced_at === null && known.position < (known.history_end ?? Infinity));
  return isFirstSync ? (newestPosition ?? null) : 0;
}

/** Returns the change that moves a cursor past a batch. */
export function advance(
  source: SourceSummary,
  { position, state, unfetchedReason: reason }: Omit<SourceBatch, 'mails'>,
  skipReasons: string[],
  now: number,
): Partial<SourceRow> {
  const skipped = skippedOf(source);
  for (const each of skipReasons) skipped[each] = (skipped[each] ?? 0) + 1;
  const unfetched = unfetchedOf(source).filter((mail) => mail.position !== position);
  if (reason !== undefined) {
    if (unfetched.length >= MAX_UNFETCHED)
      throw new Error(`${reason}; ${MAX_UNFETCHED} earlier mails were not sent either`);
    unfetched.push({ position, reason, tries: 1, due: now + backOff(REFETCHES, 1) });
  }
  return {
    position: Math.max(position, source.position),
    ...(state !== undefined && { state }),
    skipped: JSON.stringify(skipped),
    unfetched: JSON.stringify(unfetched),
  };
}

/** Returns the change that schedules the next try of an unfetched mail. */
export function postpone(source: SourceSummary, position: number, now: number): Partial<SourceRow> {
  const unfetched = unfetchedOf(source);
  for (const mail of unfetched)
    if (mail.position === position) mail.due = now + backOff(REFETCHES, ++mail.tries);
  return { unfetched: JSON.stringify(unfetched) };
}
