import { sum } from 'd3-array';
import type { SkippedInput } from '../../sources/incoming.ts';
import type { MailSource, SourceBatch } from '../../sources/source.ts';
import type { Store } from '../../store/dialect/dialect.ts';
import { listSetAside, loadOutcomes } from '../../store/ingest/pending.ts';
import { listWithdrawals } from '../../store/ingest/withdrawals.ts';
import { indexBatch } from '../index/index-batch.ts';
import { indexAllPending, indexPendingBatches } from '../index/pipeline.ts';
import type { Extractor } from '../parse/extract.ts';
import { HISTORY, inTransaction, type Transaction } from '../transaction.ts';
import { carryOutWithdrawals, countMails } from '../withdrawals/carry-out.ts';
import { findPurged, type Purge } from '../withdrawals/purges.ts';
import { prepareWithdrawal, requestWithdrawal } from '../withdrawals/request.ts';
import { acceptMails, prepareMails, type AcceptedBatch } from './accept.ts';
import { CommitQueue } from './commit-queue.ts';
import { indexParsed, parseAhead, type ParsedMail } from './parse-ahead.ts';
import { asksNotToBeArchived, noteSkipped, type SkippedMail } from './screen.ts';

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
  /** Whether a mail causes events. */
  isNews(raw: Buffer): boolean;
  /** Set this if the source was read before, so that even a mail that is no news has only just arrived. */
  isLive?: boolean;
  /** Runs in the transaction that stores a batch, and again for the same batch if that is rolled back and retried. */
  saveCursor?(tx: Transaction, batch: Omit<SourceBatch, 'mails'>): Promise<void>;
  /** If this is given, indexing is left to the daemon's jobs, which it wakes. Mail is then counted only as read. */
  wakeIndexer?: (() => void) | undefined;
}

interface ReadyBatch {
  batch: Omit<SourceBatch, 'mails'>;
  /** How many mails the source gave, including any that an operator has removed. */
  read: number;
  mails: ParsedMail[];
  skipped: SkippedMail[];
}

/** The one loop of an import and of a sync. Unless indexing is left to others, it returns when all is searchable. */
export async function importBatches(
  store: Store,
  extractor: Extractor,
  batches: AsyncIterable<SourceBatch>,
  options: ImportOptions,
  observer?: ImportObserver,
): Promise<ImportCounts> {
  const { list, isLive, wakeIndexer } = options;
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

  const finish = async ({ batch, mails: accepted }: AcceptedBatch, share?: number) => {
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
    counts.new += shown;
    counts.setAside += setAside;
    counts.duplicate += accepted.length - shown - setAside;
    observer?.progressed(counts, share);
  };

  const accept = (group: ReadyBatch[], indexesParsed: boolean) =>
    inTransaction(
      store,
      async (tx) => {
        for (const { batch } of group) await options.saveCursor?.(tx, batch);
        await noteSkipped(
          tx,
          list,
          group.flatMap((each) => each.skipped),
        );
        const mails = group.flatMap((each) => each.mails);
        const accepted = await acceptMails(tx, mails);
        if (indexesParsed) await indexParsed(tx, mails, accepted);
        return accepted;
      },
      HISTORY,
    );

  const queue = new CommitQueue<ReadyBatch>(async (group) => {
    const accepted = await accept(group, true).catch((error: unknown) => {
      if (wakeIndexer || store.isOutage(error)) throw error;
      // The mail is stored without being indexed, and `indexBatch` then finds the one that is at fault.
      return accept(group, false);
    });
    const read = sum(group, (each) => each.read);
    counts.read += read;
    const noArchive = sum(group, (each) => each.skipped.length);
    counts.noArchive += noArchive;
    counts.removed += read - noArchive - accepted.mails.length;
    if (wakeIndexer) wakeIndexer();
    else if (read > 0) await finish(accepted, group.at(-1)?.batch.share);
  });

  const prepare = async ({ mails, ...batch }: SourceBatch): Promise<ReadyBatch> => {
    const unwanted = new Set(
      options.keepsNoArchive ? [] : mails.filter(({ raw }) => asksNotToBeArchived(raw)),
    );
    const received = mails
      .filter((mail) => !unwanted.has(mail))
      .map((mail) => ({ ...mail, lists: [list], isLive, isNews: options.isNews(mail.raw) }));
    const ready = await (wakeIndexer
      ? prepareMails(store.read, received)
      : parseAhead(store, extractor, received));
    const skipped = [...unwanted].map(({ raw, origin }) => ({ raw, origin, reason: 'no-archive' }));
    return { batch, read: mails.length, mails: ready, skipped };
  };

  const feed = async () => {
    let purged: Purge | undefined;
    for await (const batch of batches) {
      const { skipped, inventory, withdrawn } = batch;
      counts.skippedFiles += skipped.length;
      for (const input of skipped) observer?.skipped(input);
      if (inventory) {
        await queue.drain();
        purged = await findPurged(store.read, list, inventory);
      }
      if (withdrawn && withdrawn.mails.length + (purged?.raws.length ?? 0) > 0) {
        await queue.drain();
        await indexPendingBatches(store, extractor);
        const request = await prepareWithdrawal(store, extractor, list, withdrawn);
        // If the cursor is not saved after this, asking again does no harm.
        await inTransaction(store, async (tx) => {
          await requestWithdrawal(tx, request);
          if (purged) await requestWithdrawal(tx, { ...request, ...purged, contents: [] });
        });
        purged = undefined;
      }
      await queue.add(prepare(batch));
      // The daemon's jobs take what is pending one batch at a time, so its commits must stay that small.
      if (wakeIndexer) await queue.drain();
    }
  };

  if (!wakeIndexer) await indexAllPending(store, extractor);
  // What a source gave before it failed is kept.
  await feed().finally(() => queue.drain());
  if (!wakeIndexer) await indexAllPending(store, extractor);
  counts.withdrawn = await carryOutWithdrawals(store, extractor, list);
  counts.held = countMails(await listWithdrawals(store.read, ['held'], list));
  if (counts.withdrawn > 0 && !wakeIndexer) await indexAllPending(store, extractor);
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
  const options = { ...rest, isNews: () => isNews };
  return importBatches(store, extractor, reader.readAfter(0), options, observer).finally(() =>
    reader.close(),
  );
}
