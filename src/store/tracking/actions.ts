import { inChunks } from '../chunks.ts';
import type { Database } from '../schema.ts';

export async function insertAction(db: Database, actor: string, created: number): Promise<number> {
  return (await db.insertInto('actions').values({ actor, created }).returning('id').executeTakeFirstOrThrow())
    .id;
}

export async function loadActions(db: Database, ids: number[]) {
  const rows = await inChunks(new Set(ids), (chunk) =>
    db.selectFrom('actions').selectAll().where('id', 'in', chunk),
  );
  return new Map(rows.map((row) => [row.id, row]));
}

/** The id of the newest action, or 0. There is one writer at a time, so any action that commits later has a higher id. */
export async function lastActionId(db: Database): Promise<number> {
  const row = await db.selectFrom('actions').select('id').orderBy('id', 'desc').limit(1).executeTakeFirst();
  return row?.id ?? 0;
}

/** The ids of a person's latest actions, newest first. */
export async function loadActionIdsBy(db: Database, actor: string, limit: number): Promise<number[]> {
  const rows = await db
    .selectFrom('actions')
    .select('id')
    .where('actor', '=', actor)
    .orderBy('id', 'desc')
    .limit(limit)
    .execute();
  return rows.map(({ id }) => id);
}
