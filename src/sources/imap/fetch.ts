import type { ImapFlow } from 'imapflow';
import { MAX_HEADER_BYTES, MAX_MAIL_BYTES } from '../../mail/limits.ts';
import { inBatches } from '../batches.ts';
import { incomingMail } from '../incoming.ts';
import type { SourceBatch } from '../source.ts';
import { FetchFailed } from './errors.ts';
import { fetchEach, uidsAfter } from './listing.ts';

/** RFC 9738 asks servers to take at least this many mails in one command. */
const UIDS_PER_COMMAND = 1000;

function* inCommands(uids: number[]): Generator<number[]> {
  for (let at = 0; at < uids.length; at += UIDS_PER_COMMAND) yield uids.slice(at, at + UIDS_PER_COMMAND);
}

async function* withSizes(client: ImapFlow, listed: number[]) {
  for (const uids of inCommands(listed)) {
    const sizes = new Map(
      (await fetchEach(client, uids, { size: true })).map(({ uid, size }) => [uid, size]),
    );
    // A mail of unknown size goes alone.
    yield* uids.map((uid) => ({ uid, size: sizes.get(uid) ?? MAX_MAIL_BYTES }));
  }
}

/** Fetches these mails in order. Sizes come first, so that each batch is bounded. */
export async function* fetchMails(
  client: ImapFlow,
  listed: number[],
  name: string,
): AsyncGenerator<SourceBatch> {
  for await (const batch of inBatches(withSizes(client, listed))) {
    const oversize = batch.find(({ size }) => size > MAX_MAIL_BYTES);
    const uids = batch.map(({ uid }) => uid);
    const wanted = { source: oversize ? { start: 0, maxLength: MAX_HEADER_BYTES } : (true as const) };
    const fetched = [];
    for (const some of inCommands(uids)) fetched.push(...(await fetchEach(client, some, wanted)));
    const mails = fetched.flatMap(({ uid, source }) =>
      source
        ? [{ position: uid, ...incomingMail(source, oversize?.size ?? source.length, `${name}, UID ${uid}`) }]
        : [],
    );
    // A mail can be deleted between the listing and the fetch.
    const sent = new Set(mails.map(({ position }) => position));
    const skipped = uids
      .filter((uid) => !sent.has(uid))
      .map((uid) => ({ origin: `${name}, UID ${uid}`, skipped: 'not-sent-by-server' }));
    yield { mails, skipped, position: Math.max(...uids) };
  }
}

/**
 * Fetches the mail after a UID in order. Mail up to `singlyUntil` has failed before. It comes one at a time,
 * and the mail that fails again is passed as unfetched.
 */
export async function* fetchAfter(
  client: ImapFlow,
  cursor: number,
  name: string,
  singlyUntil: number,
): AsyncGenerator<SourceBatch> {
  const uids = await uidsAfter(client, cursor);
  for (const uid of uids.filter((each) => each <= singlyUntil)) {
    try {
      yield* fetchMails(client, [uid], name);
    } catch (error) {
      if (error instanceof FetchFailed)
        yield { mails: [], skipped: [], unfetchedReason: error.message, position: uid };
      // Dovecot ends the connection at a mail that it cannot read.
      if (!(error instanceof FetchFailed && client.usable)) throw error;
    }
  }
  yield* fetchMails(
    client,
    uids.filter((uid) => uid > singlyUntil),
    name,
  );
}
