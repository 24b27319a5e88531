import { inChunks, insertRows } from '../chunks.ts';
import type { Row } from '../durable-schema.ts';
import type { Database } from '../schema.ts';

export type NewCheck = Omit<Row<'checks'>, 'id' | 'message_id' | 'is_latest'>;

/** The check takes the place of the last one of its context, which stays as history. */
export async function saveCheck(db: Database, messageIds: string[], check: NewCheck): Promise<void> {
  await inChunks(messageIds, (chunk) =>
    db
      .updateTable('checks')
      .set({ is_latest: 0 })
      .where('message_id', 'in', chunk)
      .where('context', '=', check.context),
  );
  await insertRows(
    db,
    'checks',
    messageIds.map((message_id) => ({ ...check, message_id, is_latest: 1 })),
  );
}

export function loadLatestChecks(db: Database, messageIds: string[]): Promise<Row<'checks'>[]> {
  return inChunks(messageIds, (chunk) =>
    db
      .selectFrom('checks')
      .selectAll()
      .where('message_id', 'in', chunk)
      .where('is_latest', '=', 1)
      .orderBy('context'),
  );
}

export function loadAllChecks(db: Database, messageId: string): Promise<Row<'checks'>[]> {
  return db.selectFrom('checks').selectAll().where('message_id', '=', messageId).orderBy('id').execute();
}
