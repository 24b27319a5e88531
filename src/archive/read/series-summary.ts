import { group, index } from 'd3-array';
import { SUSPECT } from '../../assemble/mail-facts.ts';
import type { SeriesHeading } from '../../assemble/series-heading.ts';
import type { Person } from '../../mail/person.ts';
import type { State } from '../../query/tree.ts';
import { countPatches, loadSeriesReviews, loadSeriesShapes } from '../../store/read/series-rows.ts';
import type { Database } from '../../store/schema.ts';
import { loadSeriesStatuses } from '../../store/tracking/turns.ts';
import { loadAliases } from '../people/aliases.ts';
import { loadCheckSummaries, type CheckSummary } from './check-summary.ts';
import { toWaiting, type Waiting } from '../settle/waiting.ts';
import { loadMailsInOrder } from './records.ts';
import { toIso } from '../phrases/time.ts';

export interface Reviewer extends Person {
  /** The trailers that they gave to any patch of the series, such as Reviewed-by. */
  roles: string[];
}

/** A series as a table shows it. It costs far less than a `SeriesRecord`, which describes every patch. */
export interface SeriesSummary extends SeriesHeading {
  hasCover: boolean;
  isSuspect: boolean;
  patchCount: number;
  landedCount: number;
  state: State;
  waiting: Waiting | null;
  reviewers: Reviewer[];
  checkSummary: CheckSummary | null;
}

/** The series with these ids, in the same order. */
export async function readSeriesSummaries(db: Database, ids: number[]): Promise<SeriesSummary[]> {
  const shapes = index(await loadSeriesShapes(db, ids), ({ id }) => id);
  const counts = index(await countPatches(db, ids), ({ series }) => series);
  const reviews = group(await loadSeriesReviews(db, ids), ({ series }) => series);
  const checkSummaryOf = await loadCheckSummaries(db, ids);
  const statuses = await loadSeriesStatuses(db, ids);
  const aliases = await loadAliases(db);
  const reviewersOf = (id: number) =>
    [
      ...group(reviews.get(id) ?? [], ({ name, email }) => aliases.personOf(email ?? `(${name})`)).values(),
    ].map((given) => ({
      name: given.find(({ name }) => name)?.name ?? null,
      email: given[0]?.email ?? null,
      roles: [...new Set(given.map(({ role }) => role))].sort(),
    }));

  return (await loadMailsInOrder(db, ids)).map(({ row: { id, message_id, kind }, facts }) => ({
    key: message_id,
    title: facts.seriesPart?.title ?? '',
    prefixes: facts.seriesPart?.prefixes ?? [],
    from: facts.from,
    date: toIso(facts.date),
    version: shapes.get(id)?.version ?? 1,
    total: shapes.get(id)?.total ?? null,
    complete: shapes.get(id)?.complete === 1,
    isSuspect: facts.relay === SUSPECT,
    hasCover: kind !== 'patch',
    patchCount: counts.get(id)?.patches ?? 0,
    landedCount: counts.get(id)?.landed ?? 0,
    state: statuses.get(id)?.state ?? 'new',
    waiting: toWaiting(statuses.get(id)),
    reviewers: reviewersOf(id),
    checkSummary: checkSummaryOf(id),
  }));
}
