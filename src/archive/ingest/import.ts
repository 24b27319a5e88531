import type { SkippedInput } from '../../sources/incoming.ts';
import type { MailSource } from '../../sources/source.ts';
import type { Store } from '../../store/dialect/dialect.ts';
import { listSetAside, loadOutcomes } from '../../store/ingest/pending.ts';
import type { Extractor } from '../index/extract.ts';
import { indexBatch } from '../index/index-batch.ts';
import { Pipeline } from '../index/pipeline.ts';
import { inTransaction } from '../transaction.ts';
import { acceptMails, prepareMails, type AcceptedBatch } from './accept.ts';

export interface ImportCounts {
  read: number;
  new: number;
  duplicate: number;
  setAside: number;
  /** Mail that was refused because an operator had removed it. */
  removed: number;
  skippedFiles: number;
}

export interface ImportObserver {
  progressed(counts: ImportCounts): void;
  skipped(file: SkippedInput): void;
  setAside(mail: { origin: string | null; reason: string }): void;
}

/** Stores and indexes all the mail that a source has now, and returns when all of it is searchable. */
export async function importMail(
  store: Store,
  extractor: Extractor,
  source: MailSource,
  options: { list: string; notify: boolean },
  observer?: ImportObserver,
): Promise<ImportCounts> {
  const counts: ImportCounts = { read: 0, new: 0, duplicate: 0, setAside: 0, removed: 0, skippedFiles: 0 };

  const finish = async ({ batch, mails: accepted }: AcceptedBatch) => {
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

  const reader = await source.open();
  await Pipeline.run(store, extractor, async (pipeline) => {
    for await (const { mails, skipped } of reader.readAfter(0)) {
      counts.skippedFiles += skipped.length;
      for (const input of skipped) observer?.skipped(input);
      const prepared = await prepareMails(
        store.read,
        mails.map((mail) => ({ ...mail, lists: [options.list], notify: options.notify })),
      );
      const accepted = await inTransaction(store, (tx) => acceptMails(tx, prepared));
      counts.read += mails.length - accepted.mails.length;
      counts.removed += mails.length - accepted.mails.length;
      await pipeline.add(finish(accepted));
    }
  }).finally(() => reader.close());
  return counts;
}
