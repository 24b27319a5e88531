// Deletes by what ./tables.ts declares.
import { sql } from 'kysely';
import { inChunks } from './chunks.ts';
import type { Database } from './schema.ts';
import { OWNERS, TABLES, type Owner } from './tables.ts';

type Id<Of extends Owner> = Of extends 'messageId' ? string : number;

/** Deletes the rows that belong to these owners, and in turn what belongs to those rows. */
export async function deleteOwned<Of extends Owner>(
  db: Database,
  owner: Of,
  ids: Id<Of>[],
  { keepDurable = false } = {},
): Promise<void> {
  if (ids.length === 0) return;
  for (const [table, { lifetime, belongsTo = {} }] of TABLES) {
    if (keepDurable && lifetime === 'durable') continue;
    for (const column of Object.keys(belongsTo).filter((name) => belongsTo[name] === owner)) {
      const rowsOf = (chunk: Id<Of>[]) => db.deleteFrom(table).where(sql.ref(column), 'in', chunk);
      const next = (Object.keys(OWNERS) as Owner[]).find((each) => OWNERS[each] === table);
      if (!next) await inChunks(ids, rowsOf);
      else {
        const rows = await inChunks(ids, (chunk) => rowsOf(chunk).returning(sql<number>`id`.as('id')));
        await deleteOwned(
          db,
          next,
          rows.map(({ id }) => id),
        );
      }
    }
  }
}

/** Deletes these rows with all that belongs to them. */
export async function deleteWithOwned(
  db: Database,
  owner: Exclude<Owner, 'messageId' | 'patch'>,
  ids: number[],
): Promise<void> {
  await deleteOwned(db, owner, ids);
  await inChunks(ids, (chunk) => db.deleteFrom(OWNERS[owner]).where('id', 'in', chunk));
}
