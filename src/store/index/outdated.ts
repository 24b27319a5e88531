// Mail whose derived rows are behind, and are brought up to date in the background.
import { sql } from 'kysely';
import { inChunks, insertMissingRows } from '../chunks.ts';
import { precompiled } from '../precompiled.ts';
import type { Database } from '../schema.ts';

export function markUnassembled(db: Database, ids: number[]): Promise<void> {
  return insertMissingRows(
    db,
    'unassembled',
    ids.map((message) => ({ message })),
  );
}

export async function listUnassembled(db: Database, limit: number): Promise<number[]> {
  const rows = await db.selectFrom('unassembled').select('message').orderBy('message').limit(limit).execute();
  return rows.map(({ message }) => message);
}

export async function clearUnassembled(db: Database, ids: number[]): Promise<void> {
  await inChunks(ids, (chunk) => db.deleteFrom('unassembled').where('message', 'in', chunk));
}

/** A mail that the present extractor refuses keeps its old rows, and is not tried again. */
function extractedBefore(db: Database, version: number) {
  return db
    .selectFrom('facts')
    .where('extractor', '<', version)
    .where('facts.id', 'not in', db.selectFrom('set_aside').select('raw'));
}

export async function countExtractedBefore(db: Database, version: number): Promise<number> {
  const query = extractedBefore(db, version).select((eb) => eb.fn.countAll<number>().as('count'));
  return (await query.executeTakeFirstOrThrow()).count;
}

const selectOutdated = precompiled((db, [version]: [number]) =>
  extractedBefore(db, version).select('id').limit(sql.lit(1)),
);

export async function hasExtractedBefore(db: Database, version: number): Promise<boolean> {
  return (await selectOutdated(db, [version])).length > 0;
}

/** Lists every copy of the next mails that an older extractor read. */
export function listExtractedBefore(db: Database, version: number, limit: number) {
  const next = extractedBefore(db, version).select('id').orderBy('extractor').orderBy('id').limit(limit);
  return db
    .selectFrom('copies')
    .innerJoin('raw_mails', 'raw_mails.id', 'copies.raw')
    .select(['raw_mails.id', 'size'])
    .where('copies.message', 'in', next)
    .orderBy('copies.message')
    .orderBy('copies.raw')
    .execute();
}
