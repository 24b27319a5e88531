import { asError } from 'catch-unknown';
import type { Store } from '../../store/dialect/dialect.ts';
import { hasBacklog, loadBatch, takePending } from '../../store/ingest/pending.ts';
import type { ExtractedMail, ExtractionFailure, Extractor, StoredMail } from '../parse/extract.ts';
import { HISTORY, inTransaction, type Transaction } from '../transaction.ts';
import { indexParsedMail } from './index-mail.ts';

/** Indexes those of the parsed mails that are still pending, in a transaction of `HISTORY`. */
async function saveResults(tx: Transaction, results: (ExtractedMail | ExtractionFailure)[]): Promise<void> {
  const taken = await takePending(
    tx.db,
    results.map(({ id }) => id),
  );
  const claimed = results.flatMap((result) => {
    const pending = taken.get(result.id);
    return pending ? { ...result, ...pending } : [];
  });
  await indexParsedMail(tx, claimed, await hasBacklog(tx.db));
}

async function indexMails(store: Store, extractor: Extractor, mails: StoredMail[]): Promise<void> {
  try {
    const results = await extractor(mails, store.fullText.form);
    await inTransaction(
      store,
      (tx) => saveResults(tx, results),
      HISTORY,
      results.filter((result) => 'text' in result),
    );
  } catch (error) {
    const [first] = mails;
    if (store.isOutage(error) || !first) throw error;
    if (mails.length === 1) {
      return inTransaction(
        store,
        (tx) => saveResults(tx, [{ id: first.id, reason: `indexing failed: ${asError(error).message}` }]),
        HISTORY,
      );
    }
    // Halving finds the one mail at fault in a few steps, and indexes the rest.
    await indexMails(store, extractor, mails.slice(0, mails.length >> 1));
    await indexMails(store, extractor, mails.slice(mails.length >> 1));
  }
}

/** Indexes a pending batch and returns its number of mails. Running it twice, even concurrently, does no harm. */
export async function indexBatch(store: Store, extractor: Extractor, batch: number): Promise<number> {
  const mails = await loadBatch(store.read, batch);
  if (mails.length > 0) await indexMails(store, extractor, mails);
  return mails.length;
}
