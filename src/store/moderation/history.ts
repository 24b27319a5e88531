import { inChunks, insertRows } from '../chunks.ts';
import type { Database } from '../schema.ts';
import type { ModerationRow } from './schema.ts';

export async function insertModeration(
  db: Database,
  row: Omit<ModerationRow, 'id'>,
  messageIds: string[],
): Promise<number> {
  const { id } = await db.insertInto('moderations').values(row).returning('id').executeTakeFirstOrThrow();
  await insertRows(
    db,
    'moderated_mails',
    [...new Set(messageIds)].map((message_id) => ({ moderation: id, message_id })),
  );
  return id;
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
