// The poller's work on one IMAP mailbox. Public archives, which `patchtrail follow` adds, are synced in ../follows.
import { setTimeout as sleep } from 'node:timers/promises';
import { asError } from 'catch-unknown';
import type { Logger } from 'pino';
import type { MailSource, SourceBatch, SourceReader } from '../../sources/source.ts';
import type { Store } from '../../store/dialect/dialect.ts';
import { saveMailbox } from '../../store/ingest/mailboxes.ts';
import { bit } from '../../store/schema.ts';
import { inTransaction } from '../transaction.ts';
import { advanceCursor, resumeCursor, WORKING, type Cursor } from './cursor.ts';
import { indexByJobs } from './indexer.ts';
import { takeIn, type ScreenedBatch } from './intake.ts';
import { screenMail, type ScreeningRules } from './screen.ts';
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

/** Stores each batch and moves the cursor in one transaction. */
function takeFrom(
  store: Store,
  name: string,
  cursor: Cursor,
  batches: AsyncIterable<SourceBatch> | SourceBatch[],
  { log, onAccepted, ...rules }: PollOptions,
  onProgress?: () => void,
): Promise<void> {
  const reasonsOf = ({ skipped, refused }: ScreenedBatch) => [
    ...skipped.map((input) => input.skipped),
    ...refused.map(({ reason }) => reason),
  ];
  return takeIn(store, batches, {
    name,
    indexer: indexByJobs(onAccepted),
    screen({ raw, position }) {
      const lists = screenMail(raw, rules);
      return typeof lists === 'string' ? lists : { lists, isNews: position > cursor.historyEnd };
    },
    saveCursor: (tx, batch) => advanceCursor(tx, name, cursor, batch, reasonsOf(batch)),
    afterCommit(group) {
      for (const batch of group) {
        const { unsentReason: reason, read, refused, position: uid } = batch;
        cursor.position = Math.max(cursor.position, uid);
        if (reason) log.warn({ reason }, 'a mail was not sent, and will be asked for again');
        else
          log.info(
            { accepted: read - refused.length, skipped: reasonsOf(batch).length, uid },
            'fetched mail',
          );
      }
      onProgress?.();
    },
  });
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
    await takeFrom(store, name, cursor, reader.readAgain?.(mail.position) ?? [], options);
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
      const cursor = await resumeCursor(store, source.name, reader, warnRenumbered);
      await takeFrom(store, source.name, cursor, reader.readAfter(cursor.position), options, onProgress);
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
