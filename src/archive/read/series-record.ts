import { group } from 'd3-array';
import type { SeriesHeading } from '../../assemble/series-heading.ts';
import type { Warning } from '../../mail/warning.ts';
import type { State } from '../../query/tree.ts';
import { findByMessageIds, loadMails, type IndexedMail } from '../../store/index/messages.ts';
import { loadUnclearReviews } from '../../store/index/reviews.ts';
import { emptyTally, type Tally } from '../../store/read/credits.ts';
import type { Database, MessageRow } from '../../store/schema.ts';
import { loadSeriesStatuses } from '../../store/tracking/turns.ts';
import { toIso } from '../phrases/time.ts';
import { loadDependencyFields, type DependencyFields } from '../references/dependencies.ts';
import { loadBaseFields, type BaseFields } from '../settle/base-fields.ts';
import { commonDelegate } from '../settle/delegates.ts';
import { toWaiting, type Waiting } from '../settle/waiting.ts';
import { loadCheckSummaries, type CheckSummary } from './check-summary.ts';
import { toReviewRecord, type ReviewRecord } from './mail-status.ts';
import { loadProjectsOf } from './projects.ts';
import { loadMailsInOrder, summarise, type Summary } from './records.ts';
import {
  findEarlierRevisions,
  findLatestRevision,
  loadSuccessors,
  MAX_REVISIONS,
} from '../references/successors.ts';
import { loadSeriesMails, missingPositions } from './series-mbox.ts';
import { distinctWarnings, statusWarnings } from './warnings.ts';
import { leastAuthentic, type Authenticity } from './authenticity.ts';

export interface SeriesRecord extends SeriesHeading, DependencyFields, BaseFields {
  /** The positions that no mail fills, up to a limit. */
  missing: number[];
  missingCount: number;
  previous: string | null;
  /** Null where its list has no projects. */
  project: string | null;
  /** The state of its least finished patch. */
  state: State;
  /** Null when the series is not open. */
  waiting: Waiting | null;
  /** The user who has all of its patches. */
  delegate: string | null;
  /** The date of its latest mail or reply. */
  lastActivity: string | null;
  /** How many of its patches have landed. */
  landedCount: number;
  /** Reviews for only some of its patches, where it is not clear which. No patch is credited with them. */
  unclearReviews: ReviewRecord[];
  tally: Tally;
  /** That of its least authentic mail. */
  authenticity: Authenticity;
  /** Null when no patch has a check. */
  checkSummary: CheckSummary | null;
  /** What to know before applying its mbox. */
  warnings: Warning[];
  cover: Summary | null;
  patches: Summary[];
  /** Patches whose place a later mail took. */
  replaced: Summary[];
}

export interface RevisionEntry {
  key: string;
  title: string;
  version: number;
  date: string | null;
  /** True for the last revision that continues the series, which is not always the last by date. */
  latest: boolean;
}

/** Loads what the records of these series need, in a fixed number of queries. */
async function loadDetails(db: Database, mails: IndexedMail[]) {
  const ids = [...new Set(mails.flatMap(({ row }) => row.series ?? []))];
  const unclear = await loadUnclearReviews(db, ids);
  return {
    summaryOf: new Map((await summarise(db, mails)).map((summary) => [summary.messageId, summary])),
    checkSummaryOf: await loadCheckSummaries(db, ids),
    statuses: await loadSeriesStatuses(db, ids),
    unclear: group(unclear, ({ message }) => message),
    projects: await loadProjectsOf(db, ids),
    baseOf: await loadBaseFields(db, ids),
    dependenciesOf: await loadDependencyFields(db, ids),
  };
}

function toSeriesRecord(
  members: IndexedMail[],
  {
    summaryOf,
    checkSummaryOf,
    statuses,
    unclear,
    projects,
    baseOf,
    dependenciesOf,
  }: Awaited<ReturnType<typeof loadDetails>>,
): SeriesRecord | undefined {
  const id = members[0]?.row.series ?? 0;
  const summaries = (replaced: number) =>
    members.flatMap(({ row }) => (row.replaced === replaced && summaryOf.get(row.message_id)) || []);
  const current = summaries(0);
  const patches = current.filter(({ kind }) => kind === 'patch');
  const key = summaryOf.get(current[0]?.series?.key ?? '');
  if (!key?.series) return undefined;

  const tally = emptyTally();
  for (const patch of patches)
    for (const column of ['reviewed', 'acked', 'tested', 'nacked'] as const)
      tally[column] += patch.tally[column];
  const { version, total, complete, previous } = key.series;
  return {
    key: key.messageId,
    title: key.title ?? '',
    prefixes: key.prefixes,
    from: key.from,
    date: key.date,
    version,
    total,
    complete,
    ...missingPositions(members, total),
    previous,
    project: projects.get(id) ?? null,
    state: statuses.get(id)?.state ?? 'new',
    waiting: toWaiting(statuses.get(id)),
    delegate: commonDelegate(patches.length > 0 ? patches : [key]),
    lastActivity: toIso(statuses.get(id)?.last_activity || null),
    landedCount: patches.filter(({ landed, stateReason }) => landed.length > 0 || stateReason?.report).length,
    unclearReviews: (unclear.get(id) ?? []).map((review) => toReviewRecord(review, review.source_id)),
    tally,
    authenticity: leastAuthentic(current),
    checkSummary: checkSummaryOf(id),
    ...baseOf(id),
    ...dependenciesOf(id),
    warnings: distinctWarnings(patches.flatMap(statusWarnings)),
    cover: current.find(({ kind }) => kind !== 'patch') ?? null,
    patches,
    replaced: summaries(1),
  };
}

async function toSeriesRecords(db: Database, groups: IndexedMail[][]): Promise<SeriesRecord[]> {
  const details = await loadDetails(db, groups.flat());
  return groups.flatMap((members) => toSeriesRecord(members, details) ?? []);
}

export async function readSeries(db: Database, row: MessageRow): Promise<SeriesRecord> {
  const [record] = await toSeriesRecords(db, [await loadSeriesMails(db, row)]);
  if (!record) throw new Error(`the series of <${row.message_id}> changed while it was read; try again`);
  return record;
}

/** The series with these keys, in the same order. */
export async function readManySeries(db: Database, keys: string[]): Promise<SeriesRecord[]> {
  const seriesOf = new Map(
    (await findByMessageIds(db, keys)).map(({ message_id, series }) => [message_id, series ?? 0]),
  );
  const mails = (await loadMails(db, 'series', seriesOf.values())).sort(
    (a, b) => (a.row.position ?? 0) - (b.row.position ?? 0),
  );
  const members = group(mails, ({ row }) => row.series);
  return toSeriesRecords(
    db,
    keys.map((key) => members.get(seriesOf.get(key) ?? 0) ?? []),
  );
}

/** Every revision of a series, itself included, oldest first. */
export async function readRevisions(db: Database, series: number): Promise<RevisionEntry[]> {
  const found = new Set([series, ...(await findEarlierRevisions(db, series))]);
  for (let newest = [series]; newest.length > 0 && found.size < MAX_REVISIONS;) {
    const successors = await loadSuccessors(db, newest);
    newest = successors.map((link) => link.later).filter((id) => !found.has(id) && found.add(id));
  }
  const latest = await findLatestRevision(db, series);
  return toRevisionEntries(db, [...found.add(latest)], latest);
}

/** The last revision that continues a series, unless that is the series itself. It costs far less than all revisions. */
export async function readNewerRevision(db: Database, series: number): Promise<RevisionEntry[]> {
  const latest = await findLatestRevision(db, series);
  return latest === series ? [] : toRevisionEntries(db, [latest], latest);
}

async function toRevisionEntries(db: Database, ids: number[], latest: number): Promise<RevisionEntry[]> {
  return (await loadMailsInOrder(db, ids))
    .sort((a, b) => a.row.date - b.row.date || (a.row.version ?? 1) - (b.row.version ?? 1))
    .map(({ row, facts }) => ({
      key: row.message_id,
      title: facts.seriesPart?.title ?? '',
      version: row.version ?? 1,
      date: toIso(facts.date),
      latest: row.id === latest,
    }));
}
