import { setTimeout as sleep } from 'node:timers/promises';
import type { ImapFlow } from 'imapflow';
import { createClient, openReadOnly, type Mailbox } from './connect.ts';
import { describeImapError, FetchFailed } from './errors.ts';
import { fetchAfter, type FetchedBatch } from './fetch.ts';

export interface MailboxPosition {
  uidValidity: number;
  uid: number;
}

/** What following a mailbox needs from the archive. */
export interface MailboxLedger {
  /** The last UID taken from this incarnation of the mailbox. */
  resume(uidValidity: number, uidNext: number): Promise<number>;
  /** Stores the mail and moves the cursor from `from` in one commit. */
  accept(from: MailboxPosition, batch: FetchedBatch): Promise<void>;
  caughtUp(): Promise<void>;
  failed(reason: string, retryMs: number): Promise<void>;
}

const FIRST_RETRY_MS = 500;
const LONGEST_RETRY_MS = 60_000;
const POLL_SECONDS_WITH_IDLE = 30;
const POLL_SECONDS_WITHOUT_IDLE = 5;

/** Remembers a call that comes while no one waits, so that mail announced during a fetch is not missed. */
class Doorbell {
  private rung = new AbortController();
  readonly ring = () => this.rung.abort();

  async wait(milliseconds: number): Promise<void> {
    await sleep(milliseconds, undefined, { signal: this.rung.signal }).catch(() => undefined);
    this.rung = new AbortController();
  }
}

async function readUntilClosed(
  client: ImapFlow,
  mailbox: Mailbox,
  ledger: MailboxLedger,
  singlyUntil: number,
  signal: AbortSignal,
) {
  const doorbell = new Doorbell();
  let failure: unknown = new Error('the server closed the connection');
  client.on('error', (error) => (failure = error));
  client.on('exists', doorbell.ring).on('close', doorbell.ring);
  await client.connect();
  const opened = await openReadOnly(client, mailbox.path);
  const uidValidity = Number(opened.uidValidity);
  const canIdle = client.capabilities.has('IDLE');
  const pollSeconds = mailbox.pollSeconds ?? (canIdle ? POLL_SECONDS_WITH_IDLE : POLL_SECONDS_WITHOUT_IDLE);

  while (client.usable) {
    // Read afresh each time: a rescan or another poller may have moved it.
    let uid = await ledger.resume(uidValidity, opened.uidNext);
    for await (const batch of fetchAfter(client, uid, mailbox.name, singlyUntil)) {
      await ledger.accept({ uidValidity, uid }, batch);
      uid = batch.lastUid;
    }
    singlyUntil = 0;
    await ledger.caughtUp();
    // The next command ends the IDLE, and reports any failure of the connection.
    if (canIdle) client.idle().catch(doorbell.ring);
    await doorbell.wait(pollSeconds * 1000);
    if (client.usable && !signal.aborted) await client.noop();
  }
  throw failure;
}

/** Follows one mailbox until the signal, reconnecting with backoff. It only ever reads. */
export async function followMailbox(
  mailbox: Mailbox,
  ledger: MailboxLedger,
  signal: AbortSignal,
): Promise<void> {
  let retryMs = FIRST_RETRY_MS;
  let singlyUntil = 0;
  const watched: MailboxLedger = {
    ...ledger,
    caughtUp: () => {
      retryMs = FIRST_RETRY_MS;
      return ledger.caughtUp();
    },
  };
  while (!signal.aborted) {
    let client: ImapFlow | undefined;
    const close = () => client?.close();
    signal.addEventListener('abort', close);
    try {
      client = await createClient(mailbox);
      signal.throwIfAborted();
      await readUntilClosed(client, mailbox, watched, singlyUntil, signal);
    } catch (error) {
      singlyUntil = error instanceof FetchFailed ? error.lastUid : 0;
      if (!signal.aborted) await ledger.failed(describeImapError(error), retryMs);
    } finally {
      signal.removeEventListener('abort', close);
      close();
    }
    await sleep(retryMs * (0.75 + Math.random() / 2), undefined, { signal }).catch(() => undefined);
    retryMs = Math.min(retryMs * 2, LONGEST_RETRY_MS);
  }
}
