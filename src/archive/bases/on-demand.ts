import pTimeout, { TimeoutError } from 'p-timeout';
import { GitError } from '../../git/process.ts';
import { blankRow, loadBase, replaceBases } from '../../store/bases/bases.ts';
import { DUE, type BaseResult, type BaseRow } from '../../store/bases/schema.ts';
import type { Store } from '../../store/dialect/dialect.ts';
import type { Database, MessageRow } from '../../store/schema.ts';
import { seriesRepositoryOf } from '../landing/mirrors.ts';
import { readSeries, type SeriesRecord } from '../read/series-record.ts';
import { inTransaction, type Transaction } from '../transaction.ts';
import { toBaseFields } from '../settle/base-fields.ts';
import { isPublished } from '../settle/published.ts';
import { mayDoGitWork } from './git-work.ts';
import { loadTask, type Task } from './task.ts';
import { computeResult, saveResult } from './update.ts';
import { OverLimit } from './workbench.ts';
import { expireRefsNowAndThen } from './expire-refs.ts';

/** A reader waits for this, so what takes longer is left to the background. */
const TIME_LIMITS_MS = { onDemand: 10_000, storing: 1000 };

/** Stores what a read has worked out, unless the write lock is taken for long or the archive is read-only. */
export function tryToStore(store: Store, work: (tx: Transaction) => Promise<void>): Promise<void> {
  return pTimeout(inTransaction(store, work), { milliseconds: TIME_LIMITS_MS.storing }).catch(
    (error: unknown) => {
      if (!(error instanceof TimeoutError || store.isOutage(error))) throw error;
    },
  );
}

async function leaveToBackground(db: Database, { series, members }: Task): Promise<void> {
  const row = (await loadBase(db, series)) ?? { ...blankRow(series), ...members };
  if (row.due !== DUE.live) await replaceBases(db, [series], [{ ...row, due: DUE.backlog }]);
}

/** The commits of a ref may have expired, or have been made on another host. */
async function isKnown(store: Store, task: Task, row: BaseRow | undefined): Promise<boolean> {
  if (row?.due !== DUE.never || row.inputs !== task.inputs) return false;
  const link = task.repositories.find(({ id }) => id === row.repository);
  if (!link) return true;
  if (!row.head) return row.trailers !== null || !isPublished(link);
  return row.trailers === task.trailers && seriesRepositoryOf(store, link).use(row.head);
}

/** Works out a series' base and ref if those are not known. Without its repository, the result is what is stored. */
export async function requireBase(store: Store, series: number, timeLimitMs = TIME_LIMITS_MS.onDemand) {
  const task = await loadTask(store.read, series);
  const before = task && (await loadBase(store.read, task.series));
  let result: BaseResult | undefined = before;
  const isDue = task?.isComplete && task.repositories.length > 0 && !(await isKnown(store, task, before));
  if (isDue && mayDoGitWork(store)) {
    try {
      // This comes first, since it would delete new commits whose result could not be stored.
      await expireRefsNowAndThen(store);
      const outcome = await computeResult(store, task, before, { timeLimitMs });
      if (!task.awaits) await tryToStore(store, (tx) => saveResult(tx, task, outcome));
      const { applies = null, conflict = null, remaining = null } = before ?? {};
      result = task.awaits ? { ...outcome, applies, conflict, remaining } : outcome;
    } catch (error) {
      if (error instanceof OverLimit) await tryToStore(store, (tx) => leaveToBackground(tx.db, task));
      else if (!(error instanceof GitError)) throw error;
    }
  }
  return { result, link: task?.repositories.find(({ id }) => id === result?.repository) };
}

export async function readSeriesWithBase(store: Store, row: MessageRow): Promise<SeriesRecord> {
  const { result, link } = await requireBase(store, row.series ?? 0);
  const series = await readSeries(store.read, row);
  return link ? { ...series, ...toBaseFields(result, { key: series.key, list: link.list }) } : series;
}
