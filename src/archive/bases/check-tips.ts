// Checks whether an open series still applies. docs/landing.md gives the rules in words.
import { findObstacle } from '../../git/bases/find-obstacle.ts';
import type { MessageRow } from '../../store/schema.ts';
import { isOpen } from '../settle/state-rules.ts';
import type { Base, BaseFields, Conflict } from '../settle/base-fields.ts';
import type { Task } from './task.ts';
import type { Workbench } from './workbench.ts';

type TipFields = Pick<BaseFields, 'applies' | 'conflict' | 'remaining'>;

export const NOT_KNOWN: TipFields = { applies: null, conflict: null, remaining: null };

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

/** Tries the open patches on a tip. One that was rejected or revised is in nobody's way, unless the open ones need it. */
async function tryTip(bench: Workbench, needed: MessageRow[], unlanded: MessageRow[]) {
  const attempt = async (patches: MessageRow[]) => {
    const stack = await bench.stackOf([...needed, ...patches]);
    const failure = await bench.branch.apply(bench.branch.tip, stack);
    const failing = failure && stack.owners[failure.at];
    return { bench, patches, stack, failure, failing, reach: failing ? unlanded.indexOf(failing) : Infinity };
  };
  const open = await attempt(unlanded.filter(({ state }) => isOpen(state)));
  if (!open.failure || open.patches.length === unlanded.length) return open;
  const all = await attempt(unlanded);
  return all.reach > open.reach ? all : open;
}

type Attempt = Awaited<ReturnType<typeof tryTip>>;

async function findConflict(task: Task, base: Base, attempt: Attempt): Promise<Conflict | null> {
  const { bench, stack, failure, failing } = attempt;
  const { branch, link } = bench;
  // A series can only have stopped applying to a branch that it once applied to.
  const isFoundHere = base.repository === link.id && base.evidence !== 'declared';
  if (!failure?.paths[0] || !(isFoundHere || (await branch.contains(base.commit)))) return null;
  // A mail with several commits is applied whole, also when some of them have landed.
  if (task.landings.some(({ message }) => message === failing?.id)) return null;
  const [landing] = await branch.inHistoryOrder(task.landings.map(({ hash }) => hash));
  const start = landing && !(await branch.apply(landing, stack)) ? landing : base.commit;
  const obstacle = await findObstacle(branch, stack, start, failure);
  if (!obstacle) return null;
  const { title, committed } = await branch.describe(obstacle.commit);
  return {
    file: obstacle.failure.paths.find((path) => failure.paths.includes(path)) ?? failure.paths[0],
    files: failure.paths,
    commit: obstacle.commit,
    title,
    date: new Date(committed).toISOString(),
    ref: link.ref,
    patch: failing?.message_id ?? '',
    ...((await branch.merges(start, stack)) && { merges: true as const }),
  };
}

export async function checkTips(task: Task, base: Base, benches: Workbench[]): Promise<TipFields> {
  const needed = base.needs.length > 0 ? task.needed.map(({ row }) => row) : [];
  const unlanded = task.patches.filter((patch) => !isInBranch(patch));
  const remainingOf = ({ patches }: Attempt) =>
    patches.length < task.patches.length ? patches.map(({ message_id }) => message_id) : null;
  const meant = await meantFor(base, benches);
  const failed: Attempt[] = [];
  for (const bench of meant.length > 0 ? meant : benches) {
    const attempt = await tryTip(bench, needed, unlanded);
    if (!attempt.failure) return { applies: true, conflict: null, remaining: remainingOf(attempt) };
    failed.push(attempt);
  }
  for (const attempt of failed) {
    const conflict = await findConflict(task, base, attempt);
    if (conflict) return { applies: false, conflict, remaining: remainingOf(attempt) };
  }
  return NOT_KNOWN;
}
