// A server may answer only for the newest mail of a range (MESSAGELIMIT, RFC 9738), and imapflow does not pass
// that on. Both functions here therefore ask for what is left until nothing more comes.
import type { FetchMessageObject, ImapFlow, MailboxObject } from 'imapflow';
import { FetchFailed } from './errors.ts';

/** Returns the UIDs above the cursor, in order. */
export async function uidsAfter(client: ImapFlow, cursor: number): Promise<number[]> {
  const pages: number[][] = [];
  for (let last = Infinity; last > cursor;) {
    const found = await client.search(
      { uid: `${cursor + 1}:${last === Infinity ? '*' : last}` },
      { uid: true },
    );
    if (!found) throw new Error('the server did not answer a search for new mail');
    // "N:*" names the last mail even when its UID is below N.
    const page = found.filter((uid) => uid > cursor && uid <= last).sort((a, b) => a - b);
    pages.unshift(page);
    last = (page[0] ?? 0) - 1;
  }
  return pages.flat();
}

/** Fetches the size or the source of these mails, in order. A mail that the server no longer has is left out. */
export async function fetchEach(
  client: ImapFlow,
  uids: number[],
  query: { size: true } | { source: true | { start: number; maxLength: number } },
): Promise<FetchMessageObject[]> {
  const fetched = new Map<number, FetchMessageObject>();
  try {
    for (let left = uids; left.length > 0;) {
      const answers = await client.fetchAll(
        `${left[0]}:${left.at(-1)}`,
        { uid: true, ...query },
        { uid: true },
      );
      // A closed connection gives an empty answer, which must not move the cursor.
      if (!client.usable) throw new Error('the connection closed during a fetch');
      // A change of flags comes as an answer too.
      for (const answer of answers)
        if ('size' in query ? answer.size !== undefined : answer.source) fetched.set(answer.uid, answer);
      const stillLeft = left.filter((uid) => !fetched.has(uid));
      left = stillLeft.length < left.length ? stillLeft : [];
    }
  } catch (error) {
    throw new FetchFailed(Math.min(...uids), Math.max(...uids), error);
  }
  return uids.flatMap((uid) => fetched.get(uid) ?? []);
}

/** RFC 3501 lets a server omit UIDNEXT, and then the last mail tells. */
export async function newestUid(client: ImapFlow, { uidNext }: Partial<MailboxObject>): Promise<number> {
  if (uidNext) return uidNext - 1;
  const last = await client.fetchOne('*', { uid: true });
  return last ? last.uid : 0;
}
