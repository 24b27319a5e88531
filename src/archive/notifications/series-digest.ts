import { loadEventsAbout } from '../../store/events/events.ts';
import type { Database } from '../../store/schema.ts';
import { readEvent, type ArchiveEvent } from '../events/read.ts';
import { findWatchedMails, sortForWatchers } from '../events/watched-series.ts';
import type { ViewParser } from '../parse/views.ts';
import { formatCount } from '../phrases/count.ts';
import { isArrivalOfAutoReply } from './auto-replies.ts';
import type { MailText } from './mail.ts';
import { describeEvent, oneLine } from './notice.ts';

const MAX_EVENTS = 50;

/** What happened to a watched series and its later revisions in a period, or undefined if nothing did. */
export async function readSeriesDigest(
  db: Database,
  series: string,
  { since, until }: { since: number; until: number },
  urlOf: (event: ArchiveEvent) => string,
  parser?: ViewParser,
): Promise<MailText | undefined> {
  const logged = await loadEventsAbout(db, await findWatchedMails(db, series), since);
  const inPeriod = logged.filter(({ created, is_expired }) => created < until && !is_expired);
  const rows =
    (
      await sortForWatchers(
        db,
        inPeriod.toSorted((a, b) => a.id - b.id),
      )
    ).get(series) ?? [];
  const entries: string[][] = [];
  for (const row of rows.toSorted((a, b) => a.id - b.id).slice(-MAX_EVENTS)) {
    const event = await readEvent(db, row, parser);
    if (event && !(await isArrivalOfAutoReply(db, event)))
      entries.push([`* ${describeEvent(event, oneLine)}`, `  ${urlOf(event)}`]);
  }
  if (entries.length === 0) return undefined;
  return {
    subject: `Daily digest: ${formatCount(entries.length, 'change')} to a series that you watch`,
    lines: entries.flat(),
  };
}
