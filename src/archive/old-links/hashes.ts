// HyperKitty names a mail by a hash of its Message-ID. The hashes are stored in the background, so no import waits for them.
import { Header } from '../../mail/header.ts';
import { hyperKittyHash } from '../../mail/hyperkitty.ts';
import { readMessageId } from '../../mail/message-id.ts';
import { insertMissingRows } from '../../store/chunks.ts';
import type { Store } from '../../store/dialect/dialect.ts';
import {
  findByIdHash,
  listUnhashed,
  loadMessageIdsOfCopies,
  newestUnhashedTime,
} from '../../store/old-links/hashes.ts';
import type { Database } from '../../store/schema.ts';
import { readRaw } from '../read/mail.ts';

const COPIES_PER_WRITE = 2000;
/** While mail has come this lately, an import may be running. */
const QUIET_MS = 10_000;
/** A request hashes at most this many of the newest mails itself, so that new mail is found at once. */
const MAX_HASHED_ON_REQUEST = 256;

/** Five bits of each of ten characters fit into a number. A lookup checks the whole hash. */
const toKey = (hash: string) =>
  Buffer.from(hash.slice(0, 10)).reduce((key, byte) => key * 32 + (byte % 32), 0);

export async function areHashesDue(db: Database, now = Date.now()): Promise<boolean> {
  const newest = await newestUnhashedTime(db);
  return newest !== undefined && Math.abs(now - newest) >= QUIET_MS;
}

/** A copy that is pending, hidden or set aside may be shown later, so it needs its hash too. */
async function readOwnId(store: Store, raw: number): Promise<string | null> {
  try {
    return readMessageId(new Header(await readRaw(store.read, raw)));
  } catch (error) {
    if (store.isOutage(error)) throw error;
    return null;
  }
}

export async function hashSomeIds(store: Store): Promise<void> {
  const rows: { raw: number; hash: number }[] = [];
  for (const { raw, message_id } of await listUnhashed(store.read, 'asc', COPIES_PER_WRITE)) {
    const messageId = message_id ?? (await readOwnId(store, raw));
    rows.push({ raw, hash: messageId === null ? 0 : toKey(hyperKittyHash(messageId)) });
  }
  await store.write(async (db) => {
    // A copy may have been removed meanwhile.
    const present = await loadMessageIdsOfCopies(
      db,
      rows.map(({ raw }) => raw),
    );
    const raws = new Set(present.map(({ raw }) => raw));
    await insertMissingRows(
      db,
      'id_hashes',
      rows.filter(({ raw }) => raws.has(raw)),
    );
  });
}

/** The Message-ID of the mail with this hash, if it is shown. */
export async function findHashedMail(db: Database, hash: string): Promise<string | undefined> {
  const among = (copies: { message_id: string | null }[]) =>
    copies.flatMap(({ message_id }) => message_id ?? []).find((id) => hyperKittyHash(id) === hash);
  // In this order, a mail that gets its row between the two is not missed.
  return (
    among(await listUnhashed(db, 'desc', MAX_HASHED_ON_REQUEST)) ?? among(await findByIdHash(db, toKey(hash)))
  );
}
