// A mailbox is a source that stays open, and whose mail names its lists.
import { setTimeout as sleep } from 'node:timers/promises';
import { asError } from 'catch-unknown';
import type { Logger } from 'pino';
import { backOff } from '../../queue/back-off.ts';
import type { MailSource } from '../../sources/source.ts';
import type { Store } from '../../store/dialect/dialect.ts';
import { loadSource, mailboxKey, saveMailbox } from '../../store/ingest/sources.ts';
import { indexByJobs } from '../ingest/indexer.ts';
import { takeIn, type ScreenedBatch } from '../ingest/intake.ts';
import { screenMail, type ScreeningRules } from '../ingest/screen.ts';
import { readSource, type Reading } from './read-source.ts';
import { isFlaggedAsSpam } from '../../mail/spam.ts';

const RECONNECTS = { firstMs: 500, longestMs: 60_000, jitter: 0.25 };
/** Any write but that of a failure shows that it works. Another poller may have marked it as no longer followed. */
const WORKING = { error: null, cannot_store: 0, is_followed: 1 } as const;

export interface PollOptions extends ScreeningRules {
  log: Logger;
  /** Called when there is new mail to index. */
  onAccepted: () => void;
  signal: AbortSignal;
}

function skipReasons({ skipped, refused }: ScreenedBatch): string[] {
  return [...skipped.map((input) => input.skipped), ...refused.map(({ reason }) => reason)];
}

function logBatch(log: Logger, batch: ScreenedBatch): void {
  const { unfetchedReason: reason, read, refused, position: uid } = batch;
  if (reason) log.warn({ reason }, 'a mail was not sent, and will be asked for again');
  else log.info({ accepted: read - refused.length, skipped: skipReasons(batch).length, uid }, 'fetched mail');
}

/** Archives a mailbox's mail as it arrives, until the signal aborts. Failures are retried with back-off. */
export async function pollMailbox(store: Store, source: MailSource, options: PollOptions): Promise<void> {
  const { log, signal, onAccepted } = options;
  const { name } = source;
  // These are counted here, since the failure may be the database's.
  let failures = 0;
  let hasSynced = false;
  const reading: Reading = {
    signal,
    load: (db) => loadSource(db, mailboxKey(name)),
    save: (db, change) => saveMailbox(db, name, { ...WORKING, ...change }),
    skipReasons,
    take: (batches, _, cursor) =>
      takeIn(store, batches, {
        name,
        indexer: indexByJobs(onAccepted),
        saveCursor: cursor.saveCursor,
        screen(mail) {
          const lists = screenMail(mail.raw, options);
          return typeof lists === 'string'
            ? lists
            : { lists, ...cursor.timingOf(mail), isHeld: isFlaggedAsSpam(mail.raw) };
        },
        afterCommit(committed) {
          for (const batch of committed) logBatch(log, batch);
          failures = 0;
        },
      }),
    onRenumbered: (uidValidity) =>
      log.warn({ uidValidity }, 'UIDVALIDITY changed; reading the mailbox again'),
    onSynced() {
      if (!hasSynced) log.info('following the mailbox');
      [hasSynced, failures] = [true, 0];
    },
  };
  while (!signal.aborted) {
    try {
      return await readSource(store, source, reading);
    } catch (error) {
      if (signal.aborted) return;
      hasSynced = false;
      const retryMs = backOff(RECONNECTS, ++failures);
      log.error({ reason: asError(error).message, retryMs }, 'cannot follow the mailbox');
      await sleep(retryMs, undefined, { signal }).catch(() => undefined);
    }
  }
}
