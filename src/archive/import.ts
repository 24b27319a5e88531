import { inBatches } from '../sources/batches.ts';
import type { IncomingMail, SkippedFile } from '../sources/incoming.ts';
import type { Found } from '../sources/inputs.ts';
import type { Store } from '../store/dialect/dialect.ts';
import { loadOutcomes, dueBatches, listSetAside } from '../store/ledger.ts';
import { accept, prepare, type Accepted } from './accept.ts';
import type { Extractor } from './extract.ts';
import { indexBatch } from './index-batch.ts';
import { matchWaitingPatches } from './landing/match-patches.ts';

export interface ImportCounts {
  read: number;
  new: number;
  duplicate: number;
  setAside: number;
  skippedFiles: number;
}

export interface ImportObserver {
  progressed(counts: ImportCounts): void;
  skipped(file: SkippedFile): void;
  setAside(mail: { origin: string | null; reason: string }): void;
}

/** While one batch is committed, the next ones are read and parsed. */
const BATCHES_IN_FLIGHT = 3;

/** Indexes whatever waits, such as the rest of an interrupted import. */
export async function drainLedger(store: Store, extractor: Extractor): Promise<void> {
  for (let due; (due = await dueBatches(store.read)).length > 0;) {
    await Promise.all(due.slice(0, BATCHES_IN_FLIGHT).map((batch) => indexBatch(store, extractor, batch)));
  }
  await matchWaitingPatches(store);
}

/** Stores and indexes mail, and returns when all of it is searchable. */
export async function importMail(
  store: Store,
  extractor: Extractor,
  found: AsyncIterable<Found> | Iterable<Found>,
  options: { list: string; notify: boolean },
  observer?: ImportObserver,
): Promise<ImportCounts> {
  const counts: ImportCounts = { read: 0, new: 0, duplicate: 0, setAside: 0, skippedFiles: 0 };
  async function* mails(): AsyncGenerator<IncomingMail> {
    for await (const each of found) {
      if ('raw' in each) yield each;
      else {
        counts.skippedFiles++;
        observer?.skipped(each);
      }
    }
  }

  const finish = async ({ batch, mails: accepted }: Accepted) => {
    if (batch !== null) await indexBatch(store, extractor, batch);
    const outcomes = await loadOutcomes(
      store.read,
      accepted.map(({ raw }) => raw),
    );
    const shown = accepted.filter(({ raw, isNew }) => isNew && outcomes.shown.has(raw)).length;
    const setAside = accepted.filter(({ raw }) => outcomes.setAside.has(raw)).length;
    if (setAside > 0)
      for (const mail of await listSetAside(store.read, setAside, [...outcomes.setAside]))
        observer?.setAside(mail);
    counts.read += accepted.length;
    counts.new += shown;
    counts.setAside += setAside;
    counts.duplicate += accepted.length - shown - setAside;
    observer?.progressed(counts);
  };

  await drainLedger(store, extractor);
  const inFlight: Promise<void>[] = [];
  try {
    for await (const batch of inBatches(mails())) {
      const prepared = await prepare(
        store.read,
        batch.map((mail) => ({ ...mail, lists: [options.list], notify: options.notify })),
      );
      const indexing = finish(await store.write((db) => accept(db, prepared)));
      // It is awaited in its turn, and until then a failure must not count as unhandled.
      indexing.catch(() => undefined);
      inFlight.push(indexing);
      if (inFlight.length >= BATCHES_IN_FLIGHT) await inFlight.shift();
    }
    await Promise.all(inFlight);
  } finally {
    await Promise.allSettled(inFlight);
  }
  await drainLedger(store, extractor);
  return counts;
}
