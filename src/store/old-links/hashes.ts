import { sql } from 'kysely';
import { inChunks } from '../chunks.ts';
import { precompiled } from '../precompiled.ts';
import type { Database } from '../schema.ts';

const LAST_HASHED = sql<number>`(select coalesce(max(raw), 0) from id_hashes)`;

const withMessageIds = (db: Database) =>
  db
    .selectFrom('raw_mails')
    .leftJoin('copies', 'copies.raw', 'raw_mails.id')
    .leftJoin('messages', 'messages.id', 'copies.message')
    .select(['raw_mails.id as raw', 'messages.message_id']);

/** `message_id` is null for a copy that belongs to no mail that is shown. */
export function listUnhashed(db: Database, order: 'asc' | 'desc', limit: number) {
  return withMessageIds(db)
    .where('raw_mails.id', '>', LAST_HASHED)
    .orderBy('raw_mails.id', order)
    .limit(limit)
    .execute();
}

export function loadMessageIdsOfCopies(db: Database, raws: number[]) {
  return inChunks(raws, (chunk) => withMessageIds(db).where('raw_mails.id', 'in', chunk));
}

export function findByIdHash(db: Database, hash: number) {
  return withMessageIds(db)
    .where('raw_mails.id', 'in', db.selectFrom('id_hashes').select('raw').where('hash', '=', hash))
    .execute();
}

const selectNewest = precompiled((db) =>
  db
    .selectFrom('raw_mails')
    .select('received')
    .where('id', '>', LAST_HASHED)
    .orderBy('id', 'desc')
    .limit(sql.lit(1)),
);

/** When the last copy that lacks its hash was stored. */
export async function newestUnhashedTime(db: Database): Promise<number | undefined> {
  return (await selectNewest(db, []))[0]?.received;
}
