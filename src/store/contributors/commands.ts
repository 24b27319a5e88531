import type { Selectable } from 'kysely';
import { inChunks, insertMissingRows } from '../chunks.ts';
import type { Database } from '../schema.ts';
import type { ContributorTables } from './schema.ts';

export type CommandRow = Selectable<ContributorTables['mail_commands']>;

export function loadCommands(db: Database, messageId: string): Promise<CommandRow[]> {
  return db
    .selectFrom('mail_commands')
    .selectAll()
    .where('message_id', '=', messageId)
    .orderBy('id')
    .execute();
}

/** Changes a command unless its status has changed meanwhile, and says whether it did. */
export async function advanceCommand(
  db: Database,
  { id, status }: CommandRow,
  change: Partial<CommandRow>,
): Promise<boolean> {
  const same = db.updateTable('mail_commands').where('id', '=', id).where('status', '=', status);
  return (await same.set(change).returning('id').execute()).length > 0;
}

export async function findImported(db: Database, raws: number[]): Promise<Set<number>> {
  const rows = await inChunks(raws, (chunk) =>
    db.selectFrom('raw_mails').select('id').where('id', 'in', chunk).where('is_imported', '=', 1),
  );
  return new Set(rows.map(({ id }) => id));
}

export function markUnread(db: Database, replies: { message_id: string; due: number }[]): Promise<void> {
  return insertMissingRows(db, 'unread_replies', replies);
}

/** Of replies that are due together, the one that came first is first. */
export async function listUnread(db: Database, now: number, limit: number): Promise<string[]> {
  const rows = await db
    .selectFrom('unread_replies as unread')
    .leftJoin('messages', 'messages.message_id', 'unread.message_id')
    .select('unread.message_id')
    .where('due', '<=', now)
    .orderBy('due')
    .orderBy('messages.id')
    .limit(limit)
    .execute();
  return rows.map((row) => row.message_id);
}

export async function postponeReading(db: Database, messageId: string, due: number): Promise<void> {
  await db.updateTable('unread_replies').set({ due }).where('message_id', '=', messageId).execute();
}

export async function markRead(db: Database, messageId: string): Promise<void> {
  await db.deleteFrom('unread_replies').where('message_id', '=', messageId).execute();
}
