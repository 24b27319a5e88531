import { inBatches } from '../../sources/batches.ts';
import type { IncomingMail, SkippedFile } from '../../sources/incoming.ts';
import type { Found } from '../../sources/files/inputs.ts';
import type { Store } from '../../store/dialect/dialect.ts';
import { loadOutcomes, listSetAside } from '../../store/ingest/pending.ts';
import { accept, prepare, type Accepted } from './accept.ts';
import type { Extractor } from '../index/extract.ts';
import { indexBatch } from '../index/index-batch.ts';
import { Pipeline } from '../index/pipeline.ts';

export interface ImportCounts {
  read: number;
  new: number;
  duplicate: number;
  setAside: number;
  /** Mail that an operator removed, and that stays out. */
  removed: number;
  skippedFiles: number;
}

export interface ImportObserver {
  progressed(counts: ImportCounts): void;
  skipped(file: SkippedFile): void;
  setAside(mail: { origin: string | null; reason: string }): void;
}

/** Stores and indexes mail, and returns when all of it is searchable. */
export async function importMail(
  store: Store,
  extractor: Extractor,
  found: AsyncIterable<Found> | Iterable<Found>,
  options: { list: string; notify: boolean },
  observer?: ImportObserver,
): Promise<ImportCounts> {
  const counts: ImportCounts = { read: 0, new: 0, duplicate: 0, setAside: 0, removed: 0, skippedFiles: 0 };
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

  await Pipeline.run(store, extractor, async (pipeline) => {
    for await (const batch of inBatches(mails())) {
      const prepared = await prepare(
        store.read,
        batch.map((mail) => ({ ...mail, lists: [options.list], notify: options.notify })),
      );
      const accepted = await store.write((db) => accept(db, prepared));
      counts.read += batch.length - accepted.mails.length;
      counts.removed += batch.length - accepted.mails.length;
      await pipeline.add(finish(accepted));
    }
  });
  return counts;
}
