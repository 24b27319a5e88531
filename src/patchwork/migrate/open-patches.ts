import type { State } from '../../query/tree.ts';
import { loadRows } from '../../store/index/messages.ts';
import { loadPatchFacts } from '../../archive/settle/patch-facts.ts';
import { computeState, isOpen } from '../../archive/settle/state-rules.ts';
import { chunksOf, type Migration, type SurveyedPatch } from './migration.ts';
import { findOnList } from './take-ids.ts';

/** Patchwork's default list shows these, unless they are archived. */
const OPEN_THERE: State[] = ['new', 'under-review'];
const PATCHES_PER_QUERY = 1000;

export interface OpenPatches {
  /** How many patches are still open in Patchwork. */
  there: number;
  /** How many of those the mail and the repositories show to be finished, and in which way. */
  finished: number;
  finishedAs: Partial<Record<State, number>>;
  /** How many of the finished ones stay open here too, because a person gave them an open state. */
  heldOpen: number;
}

export async function countOpenPatches({ store, list }: Migration, patches: SurveyedPatch[]) {
  const open = patches.filter(({ ourState, archived }) => OPEN_THERE.includes(ourState) && !archived);
  const counts: OpenPatches = { there: open.length, finished: 0, finishedAs: {}, heldOpen: 0 };
  for (const chunk of chunksOf(open, PATCHES_PER_QUERY)) {
    const found = await findOnList(store.read, list, chunk);
    const rows = [...found.values()].filter(({ state }) => state !== null);
    const members = await loadRows(
      store.read,
      'series',
      rows.flatMap(({ series }) => series ?? []),
    );
    const alone = rows.filter(({ series }) => series === null);
    for (const facts of await loadPatchFacts(store.read, [...members, ...alone])) {
      const { state } = computeState(facts);
      if (!found.has(facts.row.message_id) || isOpen(state)) continue;
      counts.finished++;
      counts.finishedAs[state] = (counts.finishedAs[state] ?? 0) + 1;
      if (isOpen(facts.row.state)) counts.heldOpen++;
    }
  }
  return counts;
}
