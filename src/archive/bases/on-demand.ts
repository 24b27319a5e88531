import pTimeout, { TimeoutError } from 'p-timeout';
import { GitError } from '../../git/process.ts';
import { blankRow, loadBase, replaceBases } from '../../store/bases/bases.ts';
import { DUE } from '../../store/bases/schema.ts';
import type { Store } from '../../store/dialect/dialect.ts';
import type { Database, MessageRow } from '../../store/schema.ts';
import { readSeries, type SeriesRecord } from '../read/series-record.ts';
import { inTransaction, type Transaction } from '../transaction.ts';
import { toBaseFields } from '../settle/base-fields.ts';
import { loadTask, type Task } from './task.ts';
import { computeResult, saveResult } from './update.ts';
import { OverLimit } from './workbench.ts';

/** A reader waits for this, so what takes longer is left to the background. */
const TIME_LIMITS_MS = { onDemand: 10_000, storing: 1000 };

/** Reads a series, and first works out its base if that is not known. Without its repository, the record has what is stored. */
export async function readSeriesWithBase(store: Store, row: MessageRow): Promise<SeriesRecord> {
  const task = await loadTask(store.read, row.series ?? 0);
  const before = task && (await loadBase(store.read, task.series));
  const isKnown = before?.due === DUE.never && before.inputs === task?.inputs;
  if (!task?.isComplete || task.repositories.length === 0 || isKnown) return readSeries(store.read, row);

  // The write lock may be taken for long, or the archive be read-only.
  const tryToStore = (work: (tx: Transaction) => Promise<void>) =>
    pTimeout(inTransaction(store, work), { milliseconds: TIME_LIMITS_MS.storing }).catch((error: unknown) => {
      if (!(error instanceof TimeoutError || store.isOutage(error))) throw error;
    });
  try {
    const result = await computeResult(store, task, before, { timeLimitMs: TIME_LIMITS_MS.onDemand });
    if (!task.awaits) await tryToStore((tx) => saveResult(tx, task, result));
    const fields = toBaseFields(result);
    return { ...(await readSeries(store.read, row)), ...(task.awaits ? { base: fields.base } : fields) };
  } catch (error) {
    if (error instanceof OverLimit) await tryToStore((tx) => leaveToBackground(tx.db, task));
    else if (!(error instanceof GitError)) throw error;
    return readSeries(store.read, row);
  }
}

async function leaveToBackground(db: Database, { series, members }: Task): Promise<void> {
  const row = (await loadBase(db, series)) ?? { ...blankRow(series), ...members };
  if (row.due !== DUE.live) await replaceBases(db, [series], [{ ...row, due: DUE.backlog }]);
}
