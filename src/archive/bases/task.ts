// All that the database knows about where a series may apply.
import { hash } from 'node:crypto';
import { hasUnmatched } from '../../store/bases/bases.ts';
import { loadLists, loadRows } from '../../store/index/messages.ts';
import { filterComplete } from '../../store/index/series.ts';
import { loadMatches } from '../../store/landing/matches.ts';
import { loadRepositories } from '../../store/landing/repositories.ts';
import type { Database } from '../../store/schema.ts';
import { planDependencies } from '../references/plan.ts';
import { isCover, isCurrentPatch } from '../settle/current-patch.ts';
import { describeMembers } from '../settle/members.ts';
import { stampTrailers } from '../read/added-trailers.ts';
import { isPublished } from '../settle/published.ts';

export type Task = NonNullable<Awaited<ReturnType<typeof loadTask>>>;

export function hashOf(value: unknown): string {
  return hash('sha1', JSON.stringify(value), 'base64');
}

/** Returns undefined if the series is gone. */
export async function loadTask(db: Database, series: number) {
  const rows = (await loadRows(db, 'series', [series])).filter(({ replaced }) => !replaced);
  if (rows.length === 0) return undefined;
  rows.sort((a, b) => (a.position ?? 0) - (b.position ?? 0) || a.date - b.date);
  const ids = rows.map(({ id }) => id);
  const patches = rows.filter((row) => isCurrentPatch({ row }));
  const lists = new Set((await loadLists(db, ids)).map(({ list }) => list));
  const linked = (await loadRepositories(db)).filter(({ list }) => lists.has(list));
  const synced = linked.filter(({ tip, synced_at }) => tip !== null || synced_at !== null);
  const isSyncing = synced.some(({ tip }) => tip === null) || (synced.length === 0 && linked.length > 0);
  const plan = await planDependencies(db, series);
  const landings = (await loadMatches(db, 'message', ids))
    .filter(({ landed }) => landed)
    .sort((a, b) => ids.indexOf(a.message) - ids.indexOf(b.message));
  const isComplete = patches.length > 0 && (await filterComplete(db, [series])).has(series);
  const members = describeMembers(rows.map((row) => ({ row, state: row.state })));
  // A base cannot rest on an mbox with dependencies that is refused.
  const needed = plan.problems.some(({ blocksMbox }) => blocksMbox)
    ? []
    : plan.patches.filter(({ commit }) => commit === null);
  const inputs = hashOf([
    members.mails,
    isComplete,
    plan.stamp,
    landings.map((landing) => landing.hash),
    synced.map((row) => [row.id, isPublished(row)]),
    needed.length > 0 &&
      (await stampTrailers(
        db,
        needed.map(({ row }) => row),
      )),
  ]);
  const trailers = await stampTrailers(db, patches);
  return {
    series,
    members,
    cover: rows.find(isCover),
    patches,
    isComplete,
    landings,
    hasDependencies: plan.stamp !== '',
    landedDependencies: plan.patches.flatMap(({ commit }) => commit ?? []),
    needed,
    repositories: synced.flatMap(({ tip, ...row }) => (tip === null ? [] : { ...row, tip })),
    /** While a sync runs or a patch is unmatched, a patch that has landed would look like a conflict. */
    awaits: isSyncing ? ('sync' as const) : (await hasUnmatched(db, ids)) ? ('matching' as const) : null,
    /** A base holds as long as this stays the same and its commit stays on the branch. */
    inputs,
    trailers,
    /** A result may be stored only if this is still the same. */
    stamp: hashOf([
      inputs,
      trailers,
      members.states,
      synced.map(({ tip, object_stamp }) => [tip, object_stamp]),
    ]),
  };
}
