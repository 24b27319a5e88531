import { inChunks } from '../chunks.ts';
import type { Database } from '../schema.ts';
import type { BlockRow } from './schema.ts';

export function findBlocks(db: Database, senders: Iterable<string>): Promise<BlockRow[]> {
  return inChunks(new Set(senders), (chunk) =>
    db.selectFrom('blocks').selectAll().where('sender', 'in', chunk),
  );
}

export function loadBlocks(db: Database): Promise<BlockRow[]> {
  return db.selectFrom('blocks').selectAll().orderBy('sender').orderBy('list').execute();
}

/** Returns whether there was one. */
export async function deleteBlock(db: Database, sender: string, list: string): Promise<boolean> {
  const query = db.deleteFrom('blocks').where('sender', '=', sender).where('list', '=', list);
  return (await query.returning('sender').execute()).length > 0;
}
