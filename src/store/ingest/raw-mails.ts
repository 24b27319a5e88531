import { inChunks, insertRows } from '../chunks.ts';
import { loadWithheld } from '../moderation/withheld.ts';
import { precompiled } from '../precompiled.ts';
import { bit, type Database, type Schema } from '../schema.ts';

const RECEIPTS_PER_INSERT = 2000;

/** The ids of stored mails, by their hash in hex. */
export async function findByHash(db: Database, hashes: Buffer[]): Promise<Map<string, number>> {
  const rows = await inChunks(hashes, (chunk) =>
    db.selectFrom('raw_mails').select(['id', 'sha256']).where('sha256', 'in', chunk),
  );
  return new Map(rows.map(({ id, sha256 }) => [sha256.toString('hex'), id]));
}

/** Returns their ids, which rise in the order of insertion. No other writer can come between. */
export async function insertRawMails(
  db: Database,
  mails: { sha256: Buffer; size: number; compressed: Buffer; isLive: boolean }[],
  received: number,
): Promise<number[]> {
  if (mails.length === 0) return [];
  await insertRows(
    db,
    'raw_mails',
    mails.map(({ sha256, size, compressed, isLive }) => ({
      sha256,
      size,
      received,
      is_live: bit(isLive),
      compressed,
    })),
  );
  const rows = await db
    .selectFrom('raw_mails')
    .select('id')
    .orderBy('id', 'desc')
    .limit(mails.length)
    .execute();
  return rows.map(({ id }) => id).reverse();
}

/** Records that copies reached lists, and returns the ids of the copies that reached one for the first time. */
export async function addReceipts(db: Database, receipts: Schema['receipts'][]): Promise<Set<number>> {
  const added = await inChunks(
    receipts,
    (chunk) =>
      db
        .insertInto('receipts')
        .values(chunk)
        .onConflict((conflict) => conflict.doNothing())
        .returning('raw'),
    RECEIPTS_PER_INSERT,
  );
  return new Set(added.map(({ raw }) => raw));
}

const selectCompressed = precompiled((db, [id]: [number]) =>
  db.selectFrom('raw_mails').select('compressed').where('id', '=', id),
);

export async function loadCompressed(db: Database, id: number): Promise<Buffer | undefined> {
  return (await selectCompressed(db, [id]))[0]?.compressed;
}

/** Returns the copies of these mails that are not shown and, on request, the unindexed mail of one list or of all that is not withheld. */
export async function findOtherCopies(
  db: Database,
  messages: number[],
  unindexed: { list: string | undefined } | null,
): Promise<number[]> {
  const copies = await inChunks(messages, (chunk) =>
    db.selectFrom('copies').select('raw').where('message', 'in', chunk).whereRef('raw', '<>', 'message'),
  );
  const notIndexed = unindexed ? await findUnindexed(db, unindexed.list) : [];
  const withheld = await loadWithheld(db, 'raw', notIndexed);
  const unwanted = new Set(withheld.flatMap(({ raw, status }) => (status === 'released' ? [] : raw)));
  return [...copies.map(({ raw }) => raw), ...notIndexed.filter((raw) => !unwanted.has(raw))].sort(
    (a, b) => a - b,
  );
}

/** The raw mails that are shown, by id. */
export function listShownAfter(db: Database, after: number, limit: number) {
  return db
    .selectFrom('messages')
    .innerJoin('raw_mails', 'raw_mails.id', 'messages.id')
    .select(['messages.id', 'size', 'raw_mails.received', 'compressed'])
    .where('messages.id', '>', after)
    .orderBy('messages.id')
    .limit(limit)
    .execute();
}

/** Returns the raw mails that were never indexed, because they are pending or were set aside. */
export async function findUnindexed(db: Database, list?: string): Promise<number[]> {
  const rows = await db
    .selectFrom('receipts')
    .select('raw')
    .distinct()
    .where(
      'raw',
      'in',
      db.selectFrom('pending').select('raw').union(db.selectFrom('set_aside').select('raw')),
    )
    .where((eb) =>
      eb.not(
        eb.exists(eb.selectFrom('copies').select('copies.raw').whereRef('copies.raw', '=', 'receipts.raw')),
      ),
    )
    .$if(list !== undefined, (query) => query.where('list', '=', list ?? ''))
    .execute();
  return rows.map(({ raw }) => raw);
}
