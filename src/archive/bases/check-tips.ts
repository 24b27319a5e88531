// Checks whether an open series still applies. docs/landing.md gives the rules in words.
import { findObstacle } from '../../git/bases/find-obstacle.ts';
import type { MessageRow } from '../../store/schema.ts';
import { isOpen } from '../settle/state-rules.ts';
import type { Base, BaseFields } from '../settle/base-fields.ts';
import type { Task } from './task.ts';
import type { Workbench } from './workbench.ts';

export const NOT_KNOWN = { applies: null, conflict: null };
const APPLIES = { applies: true, conflict: null };

function isInBranch({ state, state_reason }: MessageRow): boolean {
  return state === 'accepted' || state_reason === 'another-landed' || state_reason === 'overtaken';
}

/** The branches that have a commit in their history. */
export async function holdersOf(commit: string, benches: Workbench[]): Promise<Workbench[]> {
  const holds = await Promise.all(benches.map(({ branch }) => branch.contains(commit)));
  return benches.filter((_, at) => holds[at]);
}

/** The branches that a series is meant for: those that its subject names, or that have its declared base, or all. */
async function meantFor(base: Base, benches: Workbench[]): Promise<Workbench[]> {
  const named = benches.filter(({ isNamed }) => isNamed);
  if (named.length > 0) return named;
  return base.evidence === 'declared' ? holdersOf(base.commit, benches) : benches;
}

export async function checkTips(
  task: Task,
  base: Base,
  benches: Workbench[],
): Promise<Omit<BaseFields, 'base'>> {
  const needed = base.needs.length > 0 ? task.needed.map(({ row }) => row) : [];
  const unlanded = task.patches.filter((patch) => !isInBranch(patch));
  const open = unlanded.filter(({ state }) => isOpen(state));
  const meant = await meantFor(base, benches);
  const failures = [];
  for (const bench of meant.length > 0 ? meant : benches) {
    const { branch } = bench;
    const stack = await bench.stackOf([...needed, ...unlanded]);
    const failure = await branch.apply(branch.tip, stack);
    if (!failure) return APPLIES;
    // A patch that was rejected or revised is in nobody's way, unless the open ones need it.
    if (
      open.length < unlanded.length &&
      !(await branch.apply(branch.tip, await bench.stackOf([...needed, ...open])))
    )
      return APPLIES;
    failures.push({ bench, stack, failure });
  }
  for (const { bench, stack, failure } of failures) {
    const { branch, link } = bench;
    // A series can only have stopped applying to a branch that it once applied to.
    const isFoundHere = base.repository === link.id && base.evidence !== 'declared';
    if (failure.path === null || !(isFoundHere || (await branch.contains(base.commit)))) continue;
    const [landing] = await branch.inHistoryOrder(task.landings.map(({ hash }) => hash));
    const start = landing && !(await branch.apply(landing, stack)) ? landing : base.commit;
    const obstacle = await findObstacle(branch, stack, start, failure);
    if (!obstacle) continue;
    const owner = stack.owners[obstacle.failure.at];
    // A mail with several commits is applied whole, also when some of them have landed.
    if (task.landings.some(({ message }) => message === owner?.id)) continue;
    const { title, committed } = await branch.describe(obstacle.commit);
    const conflict = {
      file: obstacle.failure.path ?? failure.path,
      commit: obstacle.commit,
      title,
      date: new Date(committed).toISOString(),
      ref: link.ref,
      patch: owner?.message_id ?? '',
      ...((await branch.merges(start, stack)) && { merges: true as const }),
    };
    return { applies: false, conflict };
  }
  return NOT_KNOWN;
}
