import type { ImapFlow } from 'imapflow';
import { MAX_HEADER_BYTES, MAX_MAIL_BYTES } from '../../mail/limits.ts';
import { inBatches } from '../batches.ts';
import { incomingMail } from '../incoming.ts';
import type { SourceBatch } from '../source.ts';
import { FetchFailed } from './errors.ts';

const UIDS_PER_LISTING = 2000;

function rangeOf(uids: number[]): string {
  return `${uids[0]}:${uids.at(-1)}`;
}

async function* sizesAfter(client: ImapFlow, cursor: number) {
  const found = await client.search({ uid: `${cursor + 1}:*` }, { uid: true });
  if (!found) throw new Error('the server did not answer a search for new mail');
  // "N:*" names the last mail even when its UID is below N.
  const uids = found.filter((uid) => uid > cursor).sort((a, b) => a - b);
  for (let at = 0; at < uids.length; at += UIDS_PER_LISTING) {
    const listed = await fetchRange(client, uids.slice(at, at + UIDS_PER_LISTING), { size: true });
    yield* listed.flatMap(({ uid, size }) => (size === undefined ? [] : [{ uid, size }]));
  }
}

async function fetchRange(client: ImapFlow, uids: number[], query: Parameters<ImapFlow['fetchAll']>[1]) {
  const fetched = await client.fetchAll(rangeOf(uids), { uid: true, ...query }, { uid: true });
  // A closed connection gives an empty answer, which must not move the cursor.
  if (!client.usable) throw new Error('the connection closed during a fetch');
  return fetched.sort((a, b) => a.uid - b.uid);
}

async function* batchesAfter(client: ImapFlow, cursor: number, singlyUntil: number) {
  for await (const batch of inBatches(sizesAfter(client, cursor))) {
    yield* batch.filter(({ uid }) => uid <= singlyUntil).map((mail) => [mail]);
    const rest = batch.filter(({ uid }) => uid > singlyUntil);
    if (rest.length > 0) yield rest;
  }
}

/**
 * Fetches the mail after a UID in order. Sizes come first, so that each batch is bounded.
 * Mail up to `singlyUntil` comes one at a time, which finds the mail that made a batch fail.
 */
export async function* fetchAfter(
  client: ImapFlow,
  cursor: number,
  name: string,
  singlyUntil: number,
): AsyncGenerator<SourceBatch> {
  for await (const batch of batchesAfter(client, cursor, singlyUntil)) {
    const oversize = batch.find(({ size }) => size > MAX_MAIL_BYTES);
    const uids = batch.map(({ uid }) => uid);
    const fetched = await fetchRange(client, uids, {
      source: oversize ? { start: 0, maxLength: MAX_HEADER_BYTES } : true,
    }).catch((error: unknown) => {
      throw new FetchFailed(Math.min(...uids), Math.max(...uids), error);
    });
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
