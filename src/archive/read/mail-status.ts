import { group } from 'd3-array';
import type { Person } from '../../mail/person.ts';
import type { State } from '../../query/tree.ts';
import { loadLatestChecks } from '../../store/tracking/checks.ts';
import { loadCopies, loadLists, loadMessageIds } from '../../store/index/messages.ts';
import { loadReviews } from '../../store/index/reviews.ts';
import type { Database, MessageRow, ReviewRow } from '../../store/schema.ts';
import { loadPrevious, loadSeries } from '../../store/index/series.ts';
import { toCheckRecord, type CheckRecord } from '../tracking/check-record.ts';
import { loadLandings, type LandedRevision, type Landing } from '../landing/records.ts';

export interface ReviewRecord extends Person {
  key: string;
  value: string;
  source: string;
  /** False when the address is not that of the reply's sender. */
  fromSender: boolean;
}

export interface SeriesPosition {
  key: string;
  complete: boolean;
  previous: string | null;
  version: number;
  position: number;
  total: number | null;
}

/** What only the archive knows of a mail. */
export interface MailStatus {
  lists: string[];
  thread: string;
  series: SeriesPosition | null;
  reviews: ReviewRecord[];
  state: State | null;
  /** The latest of each context. */
  checks: CheckRecord[];
  landed: Landing[];
  landedRevision: LandedRevision | null;
  /** How many other mails claim this Message-ID with different content. */
  conflicts: number;
}

export function toReviewRecord(
  { role, name, email, value, from_sender }: ReviewRow,
  source: string,
): ReviewRecord {
  return { key: role, name, email, value, source, fromSender: from_sender === 1 };
}

/** Loads what is needed for a set of mails at once, and returns a way to describe each. */
export async function loadMailStatuses(
  db: Database,
  rows: MessageRow[],
): Promise<(row: MessageRow) => MailStatus> {
  const ids = rows.map(({ id }) => id);
  const seriesIds = new Set(rows.flatMap(({ series }) => series ?? []));
  const lists = group(await loadLists(db, ids), ({ message }) => message);
  const copies = group(await loadCopies(db, ids), ({ message }) => message);
  const reviews = await loadReviews(db, ids);
  const checks = group(
    await loadLatestChecks(
      db,
      rows.flatMap(({ state, message_id }) => (state ? message_id : [])),
    ),
    ({ message_id }) => message_id,
  );
  const allSeries = new Map((await loadSeries(db, seriesIds)).map((series) => [series.id, series]));
  const previous = await loadPrevious(db, seriesIds);
  const landingsOf = await loadLandings(db, rows);
  const sources = [...reviews.values()].flat().map(({ source }) => source);
  const messageIds = await loadMessageIds(db, [
    ...rows.map(({ thread }) => thread),
    ...seriesIds,
    ...sources,
  ]);

  return (row) => {
    const named = (id: number) => messageIds.get(id) ?? row.message_id;
    const series = allSeries.get(row.series ?? 0);
    return {
      lists: (lists.get(row.id) ?? []).map(({ list }) => list),
      thread: named(row.thread),
      series: series
        ? {
            key: named(series.id),
            complete: series.complete === 1,
            previous: previous.get(series.id)?.message_id ?? null,
            version: series.version,
            position: row.position ?? 1,
            total: series.total,
          }
        : null,
      reviews: (reviews.get(row.id) ?? []).map((review) => toReviewRecord(review, named(review.source))),
      state: row.state,
      checks: (checks.get(row.message_id) ?? []).map(toCheckRecord),
      ...landingsOf(row),
      conflicts: Math.max(0, new Set(copies.get(row.id)?.map(({ substance }) => substance)).size - 1),
    };
  };
}
