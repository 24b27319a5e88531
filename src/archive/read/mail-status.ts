import { group, index } from 'd3-array';
import type { SenderMatch } from '../../assemble/reviews.ts';
import { distinctReviews, type Confirmation } from '../../assemble/ties.ts';
import type { Person } from '../../mail/person.ts';
import type { State } from '../../query/tree.ts';
import { loadLatestChecks } from '../../store/tracking/checks.ts';
import { loadStatusRows, splitLists } from '../../store/read/mail-status.ts';
import { loadMessageIds } from '../../store/index/messages.ts';
import { loadReviews, type JudgedReviewRow } from '../../store/index/reviews.ts';
import type { Database, DelegateRow, MessageRow, StateReason } from '../../store/schema.ts';
import { loadPreviousRevisions } from '../../store/index/series.ts';
import { STATE_REASON_TEXTS } from '../phrases/state.ts';
import { toAuthenticity, type Authenticity } from './authenticity.ts';
import { toCheckRecord, type CheckRecord } from './check-record.ts';
import { describeReport, loadReportRecords, type ReportRecord } from './reported.ts';
import { loadLandings, type LandedRevision, type Landing } from '../references/landings.ts';

export { DELEGATE_REASONS, STATE_REASONS } from '../../store/schema.ts';
export { SENDER_MATCHES } from '../../assemble/reviews.ts';
export { CONFIRMATIONS, isCounted } from '../../assemble/ties.ts';

export interface ReviewRecord extends Person {
  key: string;
  value: string;
  source: string;
  /** This is false if the trailer names someone other than the reply's sender. */
  fromSender: boolean;
  /** What the trailer has in common with that sender. With `none` it is not counted, and not in the mbox. */
  senderMatch: SenderMatch;
  /** Present if only the name is the sender's: what ties the two addresses, or that nothing does. */
  confirmation?: Confirmation;
  /** Present with `confirmation`: the address that the reply came from, or its Message-ID if it has none. */
  sender?: string;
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
  stateReason: { code: StateReason; text: string; source: string | null; report?: ReportRecord } | null;
  delegate: string | null;
  /** Why it has that delegate, and the rule's path or the Message-ID behind it. */
  delegateReason: { code: DelegateRow['reason']; source: string } | null;
  /** The latest check of each context. */
  checks: CheckRecord[];
  landed: Landing[];
  landedRevision: LandedRevision | null;
  /** How many other mails claim this Message-ID with different content. */
  conflicts: number;
  authenticity: Authenticity;
}

export function toReviewRecord(
  { role, name, email, value, from_sender, sender_match, claimant, confirmation }: JudgedReviewRow,
  source: string,
): ReviewRecord {
  const record = {
    key: role,
    name,
    email,
    value,
    source,
    fromSender: from_sender === 1,
    senderMatch: sender_match,
  };
  if (sender_match !== 'name' || from_sender) return record;
  return { ...record, confirmation: confirmation ?? 'unconfirmed', ...(claimant && { sender: claimant }) };
}

/** Loads the status of these mails at once, and returns a function that gives the status of each. */
export async function loadMailStatuses(
  db: Database,
  rows: MessageRow[],
): Promise<(row: MessageRow) => MailStatus> {
  const stored = await loadStatusRows(db, new Set(rows.map(({ id }) => id)));
  const byId = index(stored, ({ id }) => id);
  const reviews = await loadReviews(
    db,
    stored.flatMap(({ id, hasReviews }) => (hasReviews ? id : [])),
  );
  const checked = rows.flatMap(({ id, state, message_id }) =>
    state && byId.get(id)?.hasChecks ? message_id : [],
  );
  const checks = group(await loadLatestChecks(db, checked), ({ message_id }) => message_id);
  const revising = new Set(stored.flatMap(({ series, revises }) => (revises && series) ?? []));
  const previous = await loadPreviousRevisions(db, revising);
  const landingsOf = await loadLandings(db, stored[0]?.archiveHasMatches ? rows : []);
  const reports = await loadReportRecords(db, rows);
  const sources = await loadMessageIds(
    db,
    [...reviews.values()].flat().map(({ source }) => source),
  );

  return (row) => {
    const own = byId.get(row.id);
    const report = reports.get(row.id);
    const delegate = (row.state && own?.delegate) ?? null;
    return {
      lists: splitLists(own?.lists),
      thread: own?.thread ?? row.message_id,
      series: own?.series
        ? {
            key: own.key ?? row.message_id,
            complete: own.complete === 1,
            previous: previous.get(own.series)?.message_id ?? null,
            version: own.version ?? 1,
            position: row.position ?? 1,
            total: own.total,
          }
        : null,
      reviews: distinctReviews(
        (reviews.get(row.id) ?? [])
          .filter(({ has_unclear_scope }) => !has_unclear_scope)
          .map((review) => toReviewRecord(review, sources.get(review.source) ?? row.message_id)),
      ),
      state: row.state,
      stateReason: row.state_reason && {
        code: row.state_reason,
        text: report ? describeReport(report) : STATE_REASON_TEXTS[row.state_reason],
        source: row.state_source,
        ...(report && { report }),
      },
      delegate,
      delegateReason: delegate && own?.reason ? { code: own.reason, source: own.source ?? '' } : null,
      checks: (checks.get(row.message_id) ?? []).map(toCheckRecord),
      ...landingsOf(row),
      conflicts: Math.max(0, (own?.contents ?? 0) - 1),
      authenticity: toAuthenticity(row.authenticity),
    };
  };
}
