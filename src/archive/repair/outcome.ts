// Whether a series can be repaired, so that its page offers only a repair that works.
import { GitError } from '../../git/process.ts';
import { loadBase, updateBases } from '../../store/bases/bases.ts';
import { DUE } from '../../store/bases/schema.ts';
import type { Store } from '../../store/dialect/dialect.ts';
import type { MessageRow } from '../../store/schema.ts';
import { mayDoGitWork } from '../bases/git-work.ts';
import { tryToStore } from '../bases/on-demand.ts';
import { Unprocessable } from '../errors.ts';
import type { BaseSource } from './repair-bases.ts';
import { repairSeries } from './repair-series.ts';

export type RepairOutcome =
  { base: string; baseSource: BaseSource; repository: number } | { refusal: string };

/** The outcome is kept with the series' base, and is forgotten whenever that is worked out again. */
export async function readRepairOutcome(store: Store, row: MessageRow): Promise<RepairOutcome | null> {
  const series = row.series ?? row.id;
  const before = await loadBase(store.read, series);
  if (before?.repair && before.due === DUE.never) return JSON.parse(before.repair) as RepairOutcome;
  if (!mayDoGitWork(store)) return null;
  let outcome: RepairOutcome;
  try {
    const { base, baseSource, repository } = await repairSeries(store, { row });
    outcome = { base, baseSource, repository };
  } catch (error) {
    if (!(error instanceof Unprocessable)) throw error;
    outcome = { refusal: error.message.replace(/^cannot repair the series of <.*?>: /, '') };
    if (error.cause instanceof GitError) return outcome;
  }
  if (before?.due === DUE.never)
    await tryToStore(store, async ({ db }) => {
      if ((await loadBase(db, series))?.inputs === before.inputs)
        await updateBases(db, [series], { repair: JSON.stringify(outcome) });
    });
  return outcome;
}
