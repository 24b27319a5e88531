// The one path of mail into the archive, from a file, a follow, a mailbox or a mail server.
import type { SourceBatch } from '../../sources/source.ts';
import type { Store } from '../../store/dialect/dialect.ts';
import { Pipeline } from '../index/pipeline.ts';
import { HISTORY, inTransaction, type Transaction } from '../transaction.ts';
import {
  acceptMails,
  prepareMails,
  type AcceptedBatch,
  type Destination,
  type PreparedMail,
  type ReceivedMail,
} from './accept.ts';
import type { Indexer } from './indexer.ts';
import { noteSkipped, type SkippedMail } from './screen.ts';

export type Batches = AsyncIterable<SourceBatch> | SourceBatch[];

export interface ScreenedBatch extends Omit<SourceBatch, 'mails'> {
  /** The position of the batch before this one, or 0. */
  previous: number;
  /** How many mails the source gave, including any that an operator has removed. */
  read: number;
  mails: PreparedMail[];
  refused: SkippedMail[];
}

export interface Intake {
  /** Skipped mail is noted under this name. */
  name: string;
  indexer: Indexer;
  /** Returns where a mail goes, or the reason to skip it. */
  screen(mail: SourceBatch['mails'][number]): Destination | string;
  /** `drain` returns when all earlier batches are stored. */
  beforeBatch?(batch: SourceBatch, drain: () => Promise<void>): Promise<void>;
  /** Runs in the transaction that stores a batch, and again for the same batch if that is rolled back and retried. */
  saveCursor?(tx: Transaction, batch: ScreenedBatch): Promise<void>;
  afterCommit(batches: ScreenedBatch[], accepted: AcceptedBatch): Promise<void> | void;
}

async function prepareBatch(
  store: Store,
  intake: Intake,
  batch: SourceBatch,
  previous: number,
): Promise<ScreenedBatch> {
  const received: ReceivedMail[] = [];
  const refused: SkippedMail[] = [];
  for (const mail of batch.mails) {
    const { raw, size, origin, canBePurged } = mail;
    const found = intake.screen(mail);
    if (typeof found === 'string') refused.push({ raw, origin, reason: found });
    else received.push({ raw, size, origin, canBePurged, sourceBatch: batch.position, ...found });
  }
  const mails = await prepareMails(store.read, received, (some) =>
    intake.indexer.parseAhead(some, store.fullText.form),
  );
  return { ...batch, previous, read: batch.mails.length, mails, refused };
}

async function commitBatches(store: Store, intake: Intake, batches: ScreenedBatch[]): Promise<void> {
  const refused = batches.flatMap((batch) => batch.refused);
  const accept = (mails: PreparedMail[]) =>
    inTransaction(
      store,
      async (tx) => {
        for (const batch of batches) await intake.saveCursor?.(tx, batch);
        await noteSkipped(tx, intake.name, refused);
        return acceptMails(tx, mails);
      },
      HISTORY,
    );
  const mails = batches.flatMap((batch) => batch.mails);
  const accepted = await accept(mails).catch((error: unknown) => {
    if (store.isOutage(error) || !mails.some(({ result }) => result)) throw error;
    // The mail is stored without being indexed, and `indexBatch` then finds the one that is at fault.
    return accept(mails.map((mail) => ({ ...mail, result: undefined })));
  });
  if (accepted.pending.length > 0) await intake.indexer.take(accepted);
  await intake.afterCommit(batches, accepted);
}

/** Screens and stores a source's batches in their order. What the source gave before it failed is kept. */
export async function takeIn(store: Store, batches: Batches, intake: Intake): Promise<void> {
  const pipeline = new Pipeline<ScreenedBatch>(intake.indexer.pace, (ready) =>
    commitBatches(store, intake, ready),
  );
  let previous = 0;
  try {
    for await (const batch of batches) {
      await intake.beforeBatch?.(batch, () => pipeline.drain());
      await pipeline.add(prepareBatch(store, intake, batch, previous));
      previous = batch.position;
    }
  } finally {
    await pipeline.drain();
  }
}
