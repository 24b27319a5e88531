import { group, groups } from 'd3-array';
import type { CheckState } from '../../query/tree.ts';
import type { Database } from '../../store/schema.ts';
import { loadPatchResults } from '../../store/tracking/checks.ts';
import { worstFirst, worstState } from './check-record.ts';

/** What the checks of a series' current patches say together. */
export interface CheckSummary {
  /** The worst state of its contexts. It is no better than `pending` while a patch is untested. */
  state: CheckState;
  /** The positions of the patches that have no check at all. */
  untested: number[];
  /** The worst comes first. */
  contexts: ContextSummary[];
}

export interface ContextSummary {
  context: string;
  /** The worst state on any patch. It is no better than `pending` while a result is outdated. */
  state: CheckState;
  /** The positions of the patches that were resent, and whose new version has no result yet. */
  outdated: number[];
}

/** The latest check of one context on one patch. A patch that has none comes once, with nulls. */
interface Result {
  position: number | null;
  replaced: number;
  context: string | null;
  state: CheckState | null;
}

function positionsWithoutResult(results: Result[]): number[] {
  return groups(results, ({ position }) => position ?? 0)
    .flatMap(([position, own]) => (own.some(({ replaced, state }) => state && !replaced) ? [] : position))
    .sort((a, b) => a - b);
}

function stateOf(results: Result[], isLacking: boolean): CheckState {
  const current = results.flatMap(({ replaced, state }) => (state && !replaced ? { state } : []));
  return worstState(isLacking ? [...current, { state: 'pending' }] : current) ?? 'pending';
}

function summarise(results: Result[]): CheckSummary | null {
  const contexts = groups(results, ({ context }) => context).flatMap(([context, own]) => {
    const outdated = positionsWithoutResult(own);
    return context === null ? [] : { context, state: stateOf(own, outdated.length > 0), outdated };
  });
  if (contexts.length === 0) return null;
  const untested = positionsWithoutResult(results);
  const isLacking = untested.length > 0 || contexts.some(({ outdated }) => outdated.length > 0);
  return {
    state: stateOf(results, isLacking),
    untested,
    contexts: worstFirst(contexts.sort((a, b) => (a.context < b.context ? -1 : 1))),
  };
}

/** Loads the checks of these series at once, and returns a function that sums up those of each, if it has any. */
export async function loadCheckSummaries(
  db: Database,
  ids: number[],
): Promise<(series: number) => CheckSummary | null> {
  const results = group(await loadPatchResults(db, ids), ({ series }) => series);
  return (series) => summarise(results.get(series) ?? []);
}
