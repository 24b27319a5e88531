// Brings old mail up to date, a little at a time and with no events, while the archive stays in use.
import { inBatches } from '../../sources/batches.ts';
import { hasRows } from '../../store/admin/tables.ts';
import type { Store } from '../../store/dialect/dialect.ts';
import { loadRows } from '../../store/index/messages.ts';
import {
  clearUnassembled,
  countExtractedBefore,
  hasExtractedBefore,
  listExtractedBefore,
  listUnassembled,
} from '../../store/index/outdated.ts';
import { addPending } from '../../store/ingest/pending.ts';
import type { Database } from '../../store/schema.ts';
import { EXTRACTOR_VERSION, type Extractor } from '../parse/extract.ts';
import { HISTORY, inTransaction, settleDeferred } from '../transaction.ts';
import { indexBatch } from './index-batch.ts';
import { reassemble } from './reassemble.ts';

/** New mail and requests wait for the write lock, so each step is kept short. */
const MAILS_PER_STEP = 200;

/** How many mails an earlier release indexed, and this one has yet to read again. */
export function countOutdated(db: Database): Promise<number> {
  return countExtractedBefore(db, EXTRACTOR_VERSION);
}

export function hasOutdated(db: Database): Promise<boolean> {
  return hasExtractedBefore(db, EXTRACTOR_VERSION);
}

/** Reads some of the mail again that an earlier release indexed. Returns how many copies it read. */
export async function upgradeSomeMails(store: Store, extractor: Extractor): Promise<number> {
  const copies = await listExtractedBefore(store.read, EXTRACTOR_VERSION, MAILS_PER_STEP);
  for await (const mails of inBatches(copies)) {
    const pending = mails.map(({ id }) => ({ raw: id, isNews: false }));
    await indexBatch(
      store,
      extractor,
      (await inTransaction(store, ({ db }) => addPending(db, pending))) ?? 0,
    );
  }
  return copies.length;
}

/** Whether an upgrade, new aliases or an interrupted import has left threads to assemble or series to settle. */
export async function hasUnfinishedThreads(db: Database): Promise<boolean> {
  return (await hasRows(db, 'unassembled')) || hasRows(db, 'unsettled');
}

export function finishSomeThreads(store: Store): Promise<void> {
  return inTransaction(
    store,
    async (tx) => {
      await settleDeferred(tx);
      const ids = await listUnassembled(tx.db, MAILS_PER_STEP);
      if (ids.length > 0) await reassemble(tx, [], await loadRows(tx.db, 'id', ids));
      await clearUnassembled(tx.db, ids);
    },
    HISTORY,
  );
}

export async function finishThreads(store: Store, signal?: AbortSignal): Promise<void> {
  while (await hasUnfinishedThreads(store.read)) {
    signal?.throwIfAborted();
    await finishSomeThreads(store);
  }
}
