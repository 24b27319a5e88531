import { setTimeout as sleep } from 'node:timers/promises';
import { asError } from 'catch-unknown';
import type { Logger } from 'pino';
import { Header } from '../../mail/header.ts';
import { identifyLists, type ListIdentity } from '../../mail/list-identity.ts';
import type { MailSource, SourceBatch } from '../../sources/source.ts';
import type { Store } from '../../store/dialect/dialect.ts';
import { saveMailbox } from '../../store/ingest/mailboxes.ts';
import { inTransaction } from '../transaction.ts';
import { acceptMails, prepareMails, type ReceivedMail } from './accept.ts';
import { advanceCursor, resumeCursor, type Cursor } from './cursor.ts';

const FIRST_RETRY_MS = 500;
const LONGEST_RETRY_MS = 60_000;
/** An idle source is not worth a write for each poll. */
const SYNC_TIME_INTERVAL_MS = 10_000;

export interface FollowOptions {
  /** Only mail of these lists is archived, since a mailbox can also hold private mail. */
  lists: ListIdentity[];
  log: Logger;
  /** Called when there is new mail to index. */
  onAccepted: () => void;
  signal: AbortSignal;
}

/** The lists that a mail was posted to, or the reason to skip it. */
function listsOf(raw: Buffer, lists: ListIdentity[]): string[] | string {
  try {
    return identifyLists(new Header(raw), lists);
  } catch {
    // It cannot be shown to be list mail, so it may be private.
    return 'unreadable-header';
  }
}

/** Stores the mail and moves the cursor in one transaction. */
async function acceptBatch(
  store: Store,
  name: string,
  from: Cursor,
  batch: SourceBatch,
  { lists, log, onAccepted }: FollowOptions,
): Promise<void> {
  const received: ReceivedMail[] = [];
  const skipReasons = batch.skipped.map(({ skipped }) => skipped);
  for (const mail of batch.mails) {
    const found = listsOf(mail.raw, lists);
    if (typeof found === 'string') skipReasons.push(found);
    else received.push({ ...mail, lists: found, notify: mail.position > from.historyEnd });
  }
  const prepared = await prepareMails(store.read, received);
  await inTransaction(store, async (tx) => {
    await acceptMails(tx, prepared);
    await advanceCursor(tx, name, from, batch.position, skipReasons);
  });
  log.info({ accepted: received.length, skipped: skipReasons.length, uid: batch.position }, 'fetched mail');
  onAccepted();
}

/** Reads new mail whenever the source may have some, until the source ends or fails. */
async function readUntilEnd(
  store: Store,
  source: MailSource,
  options: FollowOptions,
  onCaughtUp: () => void,
): Promise<void> {
  const { log, signal } = options;
  const reader = await source.open(signal);
  const warnRenumbered = () =>
    log.warn({ uidValidity: reader.generation }, 'UIDVALIDITY changed; reading the mailbox again');
  let syncSavedAt = 0;
  try {
    do {
      // The cursor is loaded each time, since a rescan or another poller may have moved it.
      let cursor = await resumeCursor(store, source.name, reader, warnRenumbered);
      for await (const batch of reader.readAfter(cursor.position)) {
        await acceptBatch(store, source.name, cursor, batch, options);
        cursor = { ...cursor, position: batch.position };
      }
      onCaughtUp();
      if (Date.now() - syncSavedAt >= SYNC_TIME_INTERVAL_MS) {
        if (syncSavedAt === 0) log.info('following the mailbox');
        syncSavedAt = Date.now();
        await inTransaction(store, ({ db, now }) =>
          saveMailbox(db, source.name, { synced_at: now, error: null }),
        );
      }
    } while (await reader.waitForMore());
  } finally {
    reader.close();
  }
}

/** Archives a source's mail as it arrives, until the signal aborts. Failures are retried with backoff. */
export async function followSource(store: Store, source: MailSource, options: FollowOptions): Promise<void> {
  const { log, signal } = options;
  let retryMs = FIRST_RETRY_MS;
  while (!signal.aborted) {
    try {
      return await readUntilEnd(store, source, options, () => (retryMs = FIRST_RETRY_MS));
    } catch (error) {
      if (signal.aborted) return;
      const reason = asError(error).message;
      log.error({ reason, retryMs }, 'cannot follow the mailbox');
      // When the database itself is failing, the log line above is all that can be written.
      await inTransaction(store, ({ db }) => saveMailbox(db, source.name, { error: reason })).catch(
        () => undefined,
      );
    }
    await sleep(retryMs * (0.75 + Math.random() / 2), undefined, { signal }).catch(() => undefined);
    retryMs = Math.min(retryMs * 2, LONGEST_RETRY_MS);
  }
}
