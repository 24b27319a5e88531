// Brings the base of a series up to date: in the background, on demand, or for a command.
import { GitError } from '../../git/process.ts';
import { blankRow, loadBase, NO_RESULT, replaceBases, updateBases } from '../../store/bases/bases.ts';
import { DUE, type BaseRow } from '../../store/bases/schema.ts';
import type { Store } from '../../store/dialect/dialect.ts';
import { bit } from '../../store/schema.ts';
import type { ViewParser } from '../parse/views.ts';
import { baseOf } from '../settle/base-fields.ts';
import { HISTORY, inTransaction, NEWS, type Transaction } from '../transaction.ts';
import { hashOf, loadTask, type Task } from './task.ts';
import { workOut, type Outcome } from './work-out.ts';
import { OverLimit, readPatchViews, withWorkbenches } from './workbench.ts';
import { replaceRespaced } from '../../store/bases/respaced.ts';

/** A usual series takes a fraction of a second. */
const TIME_LIMIT_MS = 60_000;
/** Matching is soon over, the end of a sync lifts its postponements, and an unreadable repository needs an operator. */
const POSTPONEMENTS_MS = { matching: 300, sync: 60_000, unreadable: 60_000 };

export interface BaseOptions {
  parser?: ViewParser;
  signal?: AbortSignal;
  timeLimitMs?: number;
}

function nothingFor({ inputs, trailers, hasDependencies }: Task): Outcome {
  return { ...NO_RESULT, inputs, trailers, respaced: [], has_dependencies: bit(hasDependencies) };
}

export async function computeResult(
  store: Store,
  task: Task,
  before: BaseRow | undefined,
  options: BaseOptions,
) {
  if (!task.isComplete || task.repositories.length === 0) return nothingFor(task);
  const { parser, signal, timeLimitMs = TIME_LIMIT_MS } = options;
  const stopping = new AbortController();
  const stop = () => stopping.abort(signal?.reason);
  const timer = setTimeout(
    () => stopping.abort(new OverLimit(`it took over ${timeLimitMs} ms`)),
    timeLimitMs,
  );
  signal?.addEventListener('abort', stop);
  try {
    signal?.throwIfAborted();
    const views = await readPatchViews(store.read, task, parser);
    return await withWorkbenches(store, task, views, stopping.signal, (benches) =>
      workOut(task, benches, before),
    );
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener('abort', stop);
  }
}

/** Stores a result with the turn that follows from it, unless the series or a branch has changed meanwhile. */
export async function saveResult(
  tx: Transaction,
  task: Task,
  { respaced, ...result }: Outcome,
): Promise<void> {
  const { db } = tx;
  const { series, members, patches } = task;
  if ((await loadTask(db, series))?.stamp !== task.stamp) return;
  const before = (await loadBase(db, series)) ?? blankRow(series);
  const base = baseOf(result);
  const wasTried = task.isComplete && task.repositories.length > 0;
  const told = wasTried
    ? hashOf([patches.map(({ message_id }) => message_id), base?.commit, base?.needs])
    : null;
  const isNews = !before.is_quiet && before.is_live && (members.is_open || before.announced === null);
  const done = { due: DUE.never, not_before: 0, is_quiet: 0, announced: told ?? before.announced } as const;
  await replaceBases(db, [series], [{ ...before, ...members, ...result, ...done }]);
  await replaceRespaced(
    db,
    patches.map(({ id }) => id),
    respaced,
  );
  await tx.within(before.is_quiet ? HISTORY : NEWS, async (part) => {
    if (result.conflict !== before.conflict) part.marks().addSeries([series]);
    if (isNews && told && told !== before.announced)
      part.report([{ type: 'baseTried', series, isFound: !!base }]);
  });
}

function postpone(
  { db, now }: Transaction,
  series: number,
  why: keyof typeof POSTPONEMENTS_MS,
): Promise<void> {
  return updateBases(db, [series], { not_before: now + POSTPONEMENTS_MS[why] });
}

/** Looks again under the write lock, since what the series waited for may have just ended. */
async function putOff(tx: Transaction, series: number): Promise<void> {
  const task = await loadTask(tx.db, series);
  if (!task) await replaceBases(tx.db, [series], []);
  else if (task.awaits) await postpone(tx, series, task.awaits);
}

/** Works out one series that is due. Returns the reason if that could not be done. */
export async function updateBase(
  store: Store,
  series: number,
  options: BaseOptions = {},
): Promise<string | null> {
  // The task is loaded first, so that its stamp covers any sync that changes the row.
  const task = await loadTask(store.read, series);
  const before = await loadBase(store.read, series);
  if (!before || before.due === DUE.never) return null;
  if (!task || task.awaits) {
    await inTransaction(store, (tx) => putOff(tx, series));
    return null;
  }
  try {
    const result = await computeResult(store, task, before, options);
    await inTransaction(store, (tx) => saveResult(tx, task, result));
    return null;
  } catch (error) {
    if (error instanceof GitError) await inTransaction(store, (tx) => postpone(tx, series, 'unreadable'));
    else if (error instanceof OverLimit)
      await inTransaction(store, (tx) => saveResult(tx, task, nothingFor(task)));
    else throw error;
    return error.message;
  }
}
