import { inBatches } from '../../sources/batches.ts';
import type { Store } from '../../store/dialect/dialect.ts';
import {
  addPending,
  countRows,
  lastRawId,
  listAllSetAside,
  listRawAfter,
} from '../../store/ingest/pending.ts';
import { readMeta, writeMeta } from '../../store/open.ts';
import type { Database } from '../../store/schema.ts';
import type { Extractor } from '../index/extract.ts';
import { indexBatch } from '../index/index-batch.ts';
import { indexAllPending, Pipeline } from '../index/pipeline.ts';
import { inTransaction } from '../transaction.ts';

/** The id up to which an unfinished reindex has put mail on the ledger. */
const POSITION = 'reindex-after';
const MAILS_PER_LISTING = 4000;

const putOnLedger = (db: Database, mails: { id: number }[]) =>
  addPending(
    db,
    mails.map(({ id }) => ({ raw: id, notify: false })),
  );

export async function isReindexing(db: Database): Promise<boolean> {
  return (await readMeta(db, POSITION)) !== undefined;
}

/**
 * Reads every mail again. Each batch replaces its own rows in one commit, so the archive stays whole
 * throughout. It goes on from where an earlier one was broken off, and returns how many mails it read.
 */
export async function reindex(
  store: Store,
  extractor: Extractor,
  progressed?: (mails: number, share: number) => void,
): Promise<number> {
  const last = await lastRawId(store.read);
  const first = Number((await readMeta(store.read, POSITION)) ?? 0);
  async function* stored() {
    for (let after = first; after < last;) {
      const mails = await listRawAfter(store.read, after, MAILS_PER_LISTING);
      yield* mails;
      after = mails.at(-1)?.id ?? last;
    }
  }

  // What an earlier run left on the ledger is read first.
  let count = first > 0 ? await countRows(store.read, 'pending') : 0;
  await Pipeline.run(store, extractor, async (pipeline) => {
    for await (const mails of inBatches(stored())) {
      const position = mails.at(-1)?.id ?? last;
      const batch = await inTransaction(store, async (tx) => {
        await writeMeta(tx.db, POSITION, String(position));
        return putOnLedger(tx.db, mails);
      });
      await pipeline.add(indexBatch(store, extractor, batch ?? 0));
      count += mails.length;
      progressed?.(count, Math.min(1, (position - first) / (last - first)));
    }
  });
  await inTransaction(store, (tx) => writeMeta(tx.db, POSITION, null));
  return count;
}

/** Tries the mail that was set aside again, and returns how much there was. */
export async function retrySetAside(store: Store, extractor: Extractor): Promise<number> {
  const mails = await listAllSetAside(store.read);
  for await (const batch of inBatches(mails)) await inTransaction(store, (tx) => putOnLedger(tx.db, batch));
  await indexAllPending(store, extractor);
  return mails.length;
}
