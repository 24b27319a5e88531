import { sum } from 'd3-array';
import type { SkippedInput } from '../../sources/incoming.ts';
import type { MailSource, SourceBatch } from '../../sources/source.ts';
import type { Store } from '../../store/dialect/dialect.ts';
import { listSetAside, loadOutcomes } from '../../store/ingest/pending.ts';
import { listWithdrawals } from '../../store/ingest/withdrawals.ts';
import { indexBacklog } from '../index/pipeline.ts';
import type { Extractor } from '../parse/extract.ts';
import { inTransaction } from '../transaction.ts';
import { carryOutWithdrawals, countMails } from '../withdrawals/carry-out.ts';
import { findPurged, type Purge } from '../withdrawals/purges.ts';
import { prepareWithdrawal, requestWithdrawal } from '../withdrawals/request.ts';
import type { AcceptedBatch, Timing } from './accept.ts';
import { indexHere, type Indexer } from './indexer.ts';
import { takeIn, type Batches, type Intake } from './intake.ts';
import { asksNotToBeArchived } from './screen.ts';

export interface ImportCounts {
  read: number;
  new: number;
  duplicate: number;
  setAside: number;
  /** Mail that was refused because an operator had removed it. */
  removed: number;
  /** Stored mail that was taken off the list because its source has withdrawn it. */
  withdrawn: number;
  /** Mail that its source has withdrawn along with so much other mail that it waits for the operator. */
  held: number;
  /** Mail that was left out because it says `X-No-Archive: yes`. */
  noArchive: number;
  skippedFiles: number;
}

export interface ImportObserver {
  /** `share` is how much of the work is done, if the source tells. */
  progressed(counts: ImportCounts, share?: number): void;
  skipped(file: SkippedInput): void;
  setAside(mail: { origin: string | null; reason: string }): void;
}

export interface ImportOptions {
  list: string;
  keepsNoArchive?: boolean | undefined;
  timingOf(mail: SourceBatch['mails'][number]): Timing;
  saveCursor?: Intake['saveCursor'];
  /** The default is to index here. Otherwise the counts of new and duplicate mail mean nothing. */
  indexer?: Indexer | undefined;
}

/** The archive is asked only about mail that is not known to be shown, of which an ordinary import has little. */
async function countOutcomes(store: Store, { mails, shown }: AcceptedBatch, observer?: ImportObserver) {
  const outcomes = await loadOutcomes(
    store.read,
    mails.flatMap(({ raw }) => (shown.has(raw) ? [] : raw)),
  );
  const added = mails.filter(({ raw, isNew }) => isNew && (shown.has(raw) || outcomes.shown.has(raw))).length;
  const setAside = mails.filter(({ raw }) => outcomes.setAside.has(raw)).length;
  if (setAside > 0)
    for (const mail of await listSetAside(store.read, setAside, [...outcomes.setAside]))
      observer?.setAside(mail);
  return { added, setAside };
}

/** Takes a source's mail onto one list, and carries out what the source has withdrawn. */
export async function importBatches(
  store: Store,
  extractor: Extractor,
  batches: Batches,
  options: ImportOptions,
  observer?: ImportObserver,
): Promise<ImportCounts> {
  const { list, keepsNoArchive, saveCursor, indexer = indexHere(store, extractor) } = options;
  const lists = [list];
  const counts = {
    read: 0,
    new: 0,
    duplicate: 0,
    setAside: 0,
    removed: 0,
    withdrawn: 0,
    held: 0,
    noArchive: 0,
    skippedFiles: 0,
  };

  let purged: Purge | undefined;
  await indexer.finish();
  await takeIn(store, batches, {
    name: list,
    indexer,
    saveCursor,
    screen: (mail) =>
      !keepsNoArchive && asksNotToBeArchived(mail.raw) ? 'no-archive' : { lists, ...options.timingOf(mail) },
    async beforeBatch({ skipped, inventory, withdrawn }, drain) {
      counts.skippedFiles += skipped.length;
      for (const input of skipped) observer?.skipped(input);
      if (inventory) {
        await drain();
        purged = await findPurged(store.read, list, inventory);
      }
      if (!withdrawn || withdrawn.mails.length + (purged?.raws.length ?? 0) === 0) return;
      await drain();
      await indexBacklog(store, extractor);
      const request = await prepareWithdrawal(store, extractor, list, withdrawn);
      // If the cursor is not saved after this, asking again does no harm.
      await inTransaction(store, async (tx) => {
        await requestWithdrawal(tx, request);
        if (purged) await requestWithdrawal(tx, { ...request, ...purged, contents: [] });
      });
      purged = undefined;
    },
    async afterCommit(group, accepted) {
      const read = sum(group, (each) => each.read);
      const noArchive = sum(group, ({ refused }) => refused.length);
      counts.read += read;
      counts.noArchive += noArchive;
      counts.removed += read - noArchive - accepted.mails.length;
      if (read === 0) return;
      const { added, setAside } = await countOutcomes(store, accepted, observer);
      counts.new += added;
      counts.setAside += setAside;
      counts.duplicate += accepted.mails.length - added - setAside;
      observer?.progressed(counts, group.at(-1)?.share);
    },
  }).catch(async (error: unknown) => {
    // What was taken stays, and no worker may be running to settle it. The first error is the one to report.
    if (!store.isOutage(error)) await Promise.allSettled([indexer.finish()]);
    throw error;
  });
  await indexer.finish();
  counts.withdrawn = await carryOutWithdrawals(store, extractor, list);
  counts.held = countMails(await listWithdrawals(store.read, ['held'], list));
  if (counts.withdrawn > 0) await indexer.finish();
  return counts;
}

/** Stores and indexes all the mail that a source has now, and returns when all of it is searchable. */
export async function importMail(
  store: Store,
  extractor: Extractor,
  source: MailSource,
  { isNews, ...rest }: Pick<ImportOptions, 'list' | 'keepsNoArchive'> & { isNews: boolean },
  observer?: ImportObserver,
): Promise<ImportCounts> {
  const reader = await source.open();
  const options = { ...rest, timingOf: () => ({ isNews, isImported: true }) };
  return importBatches(store, extractor, reader.readAfter(0), options, observer).finally(() =>
    reader.close(),
  );
}
