import { inChunks, insertRows } from '../chunks.ts';
import type { Database } from '../schema.ts';
import type { ModerationRow } from './schema.ts';

export async function insertModeration(db: Database, row: Omit<ModerationRow, 'id'>): Promise<number> {
  return (await db.insertInto('moderations').values(row).returning('id').executeTakeFirstOrThrow()).id;
}

/** Names and counts these mails in an entry. */
export async function addModeratedMails(db: Database, id: number, messageIds: string[]): Promise<void> {
  const rows = [...new Set(messageIds)].map((message_id) => ({ moderation: id, message_id }));
  await insertRows(db, 'moderated_mails', rows);
  await db
    .updateTable('moderations')
    .set((eb) => ({ mails: eb('mails', '+', rows.length) }))
    .where('id', '=', id)
    .execute();
}

/** The latest first. */
export function listModerations(db: Database, before: number, limit: number): Promise<ModerationRow[]> {
  return db
    .selectFrom('moderations')
    .selectAll()
    .where('id', '<', before)
    .orderBy('id', 'desc')
    .limit(limit)
    .execute();
}

export function loadModeratedMails(db: Database, moderations: number[]) {
  return inChunks(moderations, (chunk) =>
    db.selectFrom('moderated_mails').selectAll().where('moderation', 'in', chunk).orderBy('message_id'),
  );
}

export async function findHidings(db: Database, query: string): Promise<number[]> {
  const rows = await db
    .selectFrom('moderations')
    .select('id')
    .where('kind', '=', 'hide')
    .where('target', '=', query)
    .execute();
  return rows.map(({ id }) => id);
}
