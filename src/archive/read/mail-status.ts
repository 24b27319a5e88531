import { group } from 'd3-array';
import type { SenderMatch } from '../../assemble/reviews.ts';
import type { Person } from '../../mail/person.ts';
import type { State } from '../../query/tree.ts';
import { loadLatestChecks } from '../../store/tracking/checks.ts';
import { loadDelegates } from '../../store/tracking/delegates.ts';
import { loadCopies, loadLists, loadMessageIds } from '../../store/index/messages.ts';
import { loadReviews } from '../../store/index/reviews.ts';
import type { Database, DelegateRow, MessageRow, ReviewRow, StateReason } from '../../store/schema.ts';
import { loadPreviousRevisions, loadSeries } from '../../store/index/series.ts';
import { STATE_REASON_TEXTS } from '../phrases/state.ts';
import { toCheckRecord, type CheckRecord } from '../tracking/check-record.ts';
import { loadLandings, type LandedRevision, type Landing } from '../landing/records.ts';

export { DELEGATE_REASONS, STATE_REASONS } from '../../store/schema.ts';
export { SENDER_MATCHES } from '../../assemble/reviews.ts';

export interface ReviewRecord extends Person {
  key: string;
  value: string;
  source: string;
  /** This is false if the trailer names someone other than the reply's sender. */
  fromSender: boolean;
  /** What the trailer has in common with that sender. With `none` it is not counted, and not in the mbox. */
  senderMatch: SenderMatch;
}

export interface SeriesPosition {
  key: string;
  complete: boolean;
  previous: string | null;
  version: number;
  position: number;
  total: number | null;
}

/** The fields of a mail that depend on the rest of the archive, and so cannot come from parsing it. */
export interface MailStatus {
  lists: string[];
  thread: string;
  series: SeriesPosition | null;
  reviews: ReviewRecord[];
  state: State | null;
  /** Why it has that state, and the Message-ID or commit behind it. Null if it is simply new, or has no state. */
  stateReason: { code: StateReason; text: string; source: string | null } | null;
  delegate: string | null;
  /** Why it has that delegate, and the rule's path or the Message-ID behind it. */
  delegateReason: { code: DelegateRow['reason']; source: string } | null;
  /** The latest check of each context. */
  checks: CheckRecord[];
  landed: Landing[];
  landedRevision: LandedRevision | null;
  /** How many other mails claim this Message-ID with different content. */
  conflicts: number;
}

export function toReviewRecord(
  { role, name, email, value, from_sender, sender_match }: ReviewRow,
  source: string,
): ReviewRecord {
  return { key: role, name, email, value, source, fromSender: from_sender === 1, senderMatch: sender_match };
}

/** Loads the status of these mails at once, and returns a function that gives the status of each. */
export async function loadMailStatuses(
  db: Database,
  rows: MessageRow[],
): Promise<(row: MessageRow) => MailStatus> {
  const ids = rows.map(({ id }) => id);
  const seriesIds = new Set(rows.flatMap(({ series }) => series ?? []));
  const lists = group(await loadLists(db, ids), ({ message }) => message);
  const copies = group(await loadCopies(db, ids), ({ message }) => message);
  const reviews = await loadReviews(db, ids);
  const tracked = rows.flatMap(({ state, message_id }) => (state ? message_id : []));
  const checks = group(await loadLatestChecks(db, tracked), ({ message_id }) => message_id);
  const delegates = await loadDelegates(db, tracked);
  const allSeries = new Map((await loadSeries(db, seriesIds)).map((series) => [series.id, series]));
  const previous = await loadPreviousRevisions(db, seriesIds);
  const landingsOf = await loadLandings(db, rows);
  const sources = [...reviews.values()].flat().map(({ source }) => source);
  const messageIds = await loadMessageIds(db, [
    ...rows.map(({ thread }) => thread),
    ...seriesIds,
    ...sources,
  ]);

  return (row) => {
    const messageIdOf = (id: number) => messageIds.get(id) ?? row.message_id;
    const series = allSeries.get(row.series ?? 0);
    const handed = delegates.get(row.message_id);
    return {
      lists: (lists.get(row.id) ?? []).map(({ list }) => list),
      thread: messageIdOf(row.thread),
      series: series
        ? {
            key: messageIdOf(series.id),
            complete: series.complete === 1,
            previous: previous.get(series.id)?.message_id ?? null,
            version: series.version,
            position: row.position ?? 1,
            total: series.total,
          }
        : null,
      reviews: (reviews.get(row.id) ?? [])
        .filter(({ has_unclear_scope }) => !has_unclear_scope)
        .map((review) => toReviewRecord(review, messageIdOf(review.source))),
      state: row.state,
      stateReason: row.state_reason && {
        code: row.state_reason,
        text: STATE_REASON_TEXTS[row.state_reason],
        source: row.state_source,
      },
      delegate: handed?.delegate ?? null,
      delegateReason: handed?.delegate ? { code: handed.reason, source: handed.source } : null,
      checks: (checks.get(row.message_id) ?? []).map(toCheckRecord),
      ...landingsOf(row),
      conflicts: Math.max(0, new Set(copies.get(row.id)?.map(({ substance }) => substance)).size - 1),
    };
  };
}
