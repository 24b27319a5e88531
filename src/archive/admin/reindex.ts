import { inBatches } from '../../sources/batches.ts';
import type { Store } from '../../store/dialect/dialect.ts';
import {
  addPending,
  countRows,
  lastRawId,
  listAllSetAside,
  listRawAfter,
} from '../../store/ingest/pending.ts';
import { readMeta, writeMeta } from '../../store/meta.ts';
import type { Database } from '../../store/schema.ts';
import type { Extractor } from '../parse/extract.ts';
import { indexAllPending, indexBatches } from '../index/pipeline.ts';
import { inTransaction } from '../transaction.ts';

/** This meta key holds the id of the last mail that an unfinished reindex has marked as pending. */
const POSITION_KEY = 'reindex-after';
const MAILS_PER_LISTING = 4000;

const markPending = (db: Database, mails: { id: number }[]) =>
  addPending(
    db,
    mails.map(({ id }) => ({ raw: id, isNews: false })),
  );

export async function isReindexing(db: Database): Promise<boolean> {
  return (await readMeta(db, POSITION_KEY)) !== undefined;
}

/**
 * Indexes every mail again, resuming an interrupted run, and returns how many mails it read. Each batch
 * replaces its own rows in one transaction, so the archive stays complete throughout.
 */
export async function reindex(
  store: Store,
  extractor: Extractor,
  onProgress?: (mails: number, share: number) => void,
): Promise<number> {
  const last = await lastRawId(store.read);
  const first = Number((await readMeta(store.read, POSITION_KEY)) ?? 0);
  async function* stored() {
    for (let after = first; after < last;) {
      const mails = await listRawAfter(store.read, after, MAILS_PER_LISTING);
      yield* mails;
      after = mails.at(-1)?.id ?? last;
    }
  }

  // Mail that an earlier run left pending is indexed first.
  let count = first > 0 ? await countRows(store.read, 'pending') : 0;
  async function* marked() {
    for await (const mails of inBatches(stored())) {
      const position = mails.at(-1)?.id ?? last;
      const batch = await inTransaction(store, async (tx) => {
        await writeMeta(tx.db, POSITION_KEY, String(position));
        return markPending(tx.db, mails);
      });
      yield batch ?? 0;
      count += mails.length;
      onProgress?.(count, Math.min(1, (position - first) / (last - first)));
    }
  }
  await indexAllPending(store, extractor);
  await indexBatches(store, extractor, marked());
  await indexAllPending(store, extractor);
  await inTransaction(store, (tx) => writeMeta(tx.db, POSITION_KEY, null));
  return count;
}

/** Tries again to index the mails that were set aside, and returns how many there were. */
export async function retrySetAside(store: Store, extractor: Extractor): Promise<number> {
  const mails = await listAllSetAside(store.read);
  for await (const batch of inBatches(mails)) await inTransaction(store, (tx) => markPending(tx.db, batch));
  await indexAllPending(store, extractor);
  return mails.length;
}
