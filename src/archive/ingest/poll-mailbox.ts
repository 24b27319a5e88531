// The poller's work on one IMAP mailbox. Public archives, which `patchtrail follow` adds, are synced in ../follows.
import { setTimeout as sleep } from 'node:timers/promises';
import { asError } from 'catch-unknown';
import type { Logger } from 'pino';
import type { MailSource, SourceBatch, SourceReader } from '../../sources/source.ts';
import type { Store } from '../../store/dialect/dialect.ts';
import { saveMailbox } from '../../store/ingest/mailboxes.ts';
import { bit } from '../../store/schema.ts';
import { HISTORY, inTransaction } from '../transaction.ts';
import { acceptMails, prepareMails, type ReceivedMail } from './accept.ts';
import { advanceCursor, resumeCursor, WORKING, type Cursor } from './cursor.ts';
import { noteSkipped, screenMail, type ScreeningRules, type SkippedMail } from './screen.ts';
import { postponeUnsent } from './unsent.ts';

const FIRST_RETRY_MS = 500;
const LONGEST_RETRY_MS = 60_000;
/** An idle source is not worth a write for each poll. */
const SYNC_TIME_INTERVAL_MS = 10_000;

export interface PollOptions extends ScreeningRules {
  log: Logger;
  /** Called when there is new mail to index. */
  onAccepted: () => void;
  signal: AbortSignal;
}

/** Stores the mail and moves the cursor in one transaction. */
async function acceptBatch(
  store: Store,
  name: string,
  from: Cursor,
  batch: SourceBatch,
  { log, onAccepted, ...rules }: PollOptions,
): Promise<void> {
  const received: ReceivedMail[] = [];
  const skipped: SkippedMail[] = [];
  for (const mail of batch.mails) {
    const found = screenMail(mail.raw, rules);
    if (typeof found === 'string') skipped.push({ ...mail, reason: found });
    else received.push({ ...mail, lists: found, isNews: mail.position > from.historyEnd });
  }
  const skipReasons = [
    ...batch.skipped.map((input) => input.skipped),
    ...skipped.map(({ reason }) => reason),
  ];
  const prepared = await prepareMails(store.read, received);
  await inTransaction(
    store,
    async (tx) => {
      await acceptMails(tx, prepared);
      await noteSkipped(tx, name, skipped);
      await advanceCursor(tx, name, from, batch, skipReasons);
    },
    HISTORY,
  );
  if (batch.unsentReason)
    log.warn({ reason: batch.unsentReason }, 'a mail was not sent, and will be asked for again');
  else
    log.info({ accepted: received.length, skipped: skipReasons.length, uid: batch.position }, 'fetched mail');
  onAccepted();
}

async function retryUnsent(
  store: Store,
  name: string,
  reader: SourceReader,
  cursor: Cursor,
  options: PollOptions,
): Promise<void> {
  for (const mail of cursor.unsent.filter(({ due }) => due <= Date.now())) {
    // The next try is scheduled first, since this one may end the connection.
    await inTransaction(store, ({ db, now }) => postponeUnsent(db, name, mail, now));
    for await (const batch of reader.readAgain?.(mail.position) ?? [])
      await acceptBatch(store, name, cursor, batch, options);
  }
}

/** Reads new mail whenever the source may have some, until the source ends or fails. */
async function readUntilEnd(
  store: Store,
  source: MailSource,
  options: PollOptions,
  onProgress: () => void,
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
        onProgress();
      }
      onProgress();
      if (Date.now() - syncSavedAt >= SYNC_TIME_INTERVAL_MS) {
        if (syncSavedAt === 0) log.info('following the mailbox');
        syncSavedAt = Date.now();
        await inTransaction(store, ({ db, now }) =>
          saveMailbox(db, source.name, { synced_at: now, ...WORKING }),
        );
      }
      await retryUnsent(store, source.name, reader, cursor, options);
    } while (await reader.waitForMore());
  } finally {
    reader.close();
  }
}

/** Archives a mailbox's mail as it arrives, until the signal aborts. Failures are retried with backoff. */
export async function pollMailbox(store: Store, source: MailSource, options: PollOptions): Promise<void> {
  const { log, signal } = options;
  let retryMs = FIRST_RETRY_MS;
  while (!signal.aborted) {
    try {
      return await readUntilEnd(store, source, options, () => (retryMs = FIRST_RETRY_MS));
    } catch (error) {
      if (signal.aborted) return;
      const reason = asError(error).message;
      log.error({ reason, retryMs }, 'cannot follow the mailbox');
      const failure = { error: reason, cannot_store: bit(store.isOutage(error)), is_followed: 1 } as const;
      // When the database itself is failing, the log line above is all that can be written.
      await inTransaction(store, ({ db }) => saveMailbox(db, source.name, failure)).catch(() => undefined);
    }
    await sleep(retryMs * (0.75 + Math.random() / 2), undefined, { signal }).catch(() => undefined);
    retryMs = Math.min(retryMs * 2, LONGEST_RETRY_MS);
  }
}
