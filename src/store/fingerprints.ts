// Patches that wait to be matched, and the indexes through which patches and commits find each other.
import { sql } from 'kysely';
import { inChunks } from './chunks.ts';
import type { Bit, Database } from './schema.ts';

function patchesOfLinkedLists(db: Database, notify: Bit) {
  return db
    .selectFrom('message_lists')
    .innerJoin('messages', 'messages.id', 'message_lists.message')
    .select(['message', sql.lit(notify).as('notify')])
    .where('kind', '=', 'patch')
    .where(sql`list || ''`, 'in', db.selectFrom('repositories').select('list'));
}

function insertUnmatched(db: Database, chosen: ReturnType<typeof patchesOfLinkedLists>) {
  return db
    .insertInto('unmatched')
    .columns(['message', 'notify'])
    .expression(chosen)
    .onConflict((conflict) => conflict.doNothing());
}

/** Notes those of these mails that are patches on a list with a repository. */
export async function markUnmatched(db: Database, ids: Iterable<number>, notify: Bit): Promise<void> {
  await inChunks(ids, (chunk) =>
    insertUnmatched(db, patchesOfLinkedLists(db, notify).where('message', 'in', chunk)),
  );
}

export async function markListUnmatched(db: Database, list: string): Promise<void> {
  const known = db.selectFrom('patch_prints').select('message');
  await insertUnmatched(
    db,
    patchesOfLinkedLists(db, 0).where('list', '=', list).where('message', 'not in', known),
  ).execute();
}

export async function loadUnmatched(db: Database, limit: number): Promise<number[]> {
  const rows = await db.selectFrom('unmatched').select('message').orderBy('message').limit(limit).execute();
  return rows.map(({ message }) => message);
}

/** Returns what no other worker took first. */
export function takeUnmatched(db: Database, ids: number[]) {
  return inChunks(ids, (chunk) => db.deleteFrom('unmatched').where('message', 'in', chunk).returningAll());
}

export async function deletePatchPrints(db: Database, ids: number[]): Promise<void> {
  await inChunks(ids, (chunk) => db.deleteFrom('patch_prints').where('message', 'in', chunk));
  await inChunks(ids, (chunk) => db.deleteFrom('patch_keys').where('owner', 'in', chunk));
}

export function loadPatchPrints(db: Database, ids: Iterable<number>) {
  return inChunks(ids, (chunk) => db.selectFrom('patch_prints').selectAll().where('message', 'in', chunk));
}

export function patchesWithKeys(db: Database, keys: Iterable<number>) {
  return inChunks(keys, (chunk) =>
    db
      .selectFrom('patch_keys')
      .innerJoin('messages', 'messages.id', 'owner')
      .select(['key', 'owner', 'date'])
      .where('key', 'in', chunk),
  );
}

export function commitsWithKeys(db: Database, keys: Iterable<number>) {
  return inChunks(keys, (chunk) =>
    db
      .selectFrom('commit_keys')
      .innerJoin('commits', 'commits.id', 'owner')
      .select(['key', 'owner', 'committed as date'])
      .where('key', 'in', chunk),
  );
}
