// The paths of commits and patches, by which another project's patches are recognised.
import { groups } from 'd3-array';
import { sql } from 'kysely';
import { inChunks, insertRows } from '../chunks.ts';
import type { Bit, Database, Schema } from '../schema.ts';

export function loadPatchFiles(db: Database, messages: Iterable<number>) {
  return inChunks(messages, (chunk) =>
    db.selectFrom('patch_files').selectAll().where('message', 'in', chunk),
  );
}

export function deletePatchFiles(db: Database, messages: number[]) {
  return inChunks(messages, (chunk) =>
    db.deleteFrom('patch_files').where('message', 'in', chunk).returningAll(),
  );
}

/** Finds the patches that create, or else need, the paths with these keys. */
export function findPatchesWithPaths(db: Database, keys: Iterable<number>, creates: Bit) {
  return inChunks(new Set(keys), (chunk) =>
    db
      .selectFrom('patch_files')
      .select(['message', 'key'])
      .where('key', 'in', chunk)
      .where('creates', '=', creates),
  );
}

/** Finds the patches that need a file with one of these names, and are not yet at home in this repository. */
export async function findHomelessWithNames(db: Database, repository: number, names: Iterable<number>) {
  const atHome = db.selectFrom('patch_homes').select('repository').where('repository', '=', repository);
  const rows = await inChunks(new Set(names), (chunk) =>
    db
      .selectFrom('patch_files')
      .select('message')
      .distinct()
      .where('name', 'in', chunk)
      .where('creates', '=', 0)
      .where((eb) =>
        eb.not(eb.exists(atHome.where('patch_homes.message', '=', sql.ref<number>('patch_files.message')))),
      ),
  );
  return rows.map(({ message }) => message);
}

/** Stores the homes of these patches, and returns those whose homes differ from before. */
export async function replaceHomes(db: Database, messages: number[], homes: Schema['patch_homes'][]) {
  const former = await inChunks(messages, (chunk) =>
    db.deleteFrom('patch_homes').where('message', 'in', chunk).returningAll(),
  );
  await insertRows(db, 'patch_homes', homes);
  const both = groups([...former, ...homes], ({ message, repository }) => `${message} ${repository}`);
  return both.flatMap(([, [home, same]]) => (home && !same ? home.message : []));
}

/** Returns the paths that were stored. */
export async function deleteBranchFiles(db: Database, repository: number): Promise<string[]> {
  const deleting = db.deleteFrom('branch_files').where('repository', '=', repository).returning('path');
  return (await deleting.execute()).map(({ path }) => path);
}

export async function listPatchesWithFiles(db: Database, list: string): Promise<number[]> {
  const rows = await db
    .selectFrom('message_lists')
    .select('message')
    .where('list', '=', list)
    .where('message', 'in', db.selectFrom('patch_files').select('message'))
    .execute();
  return rows.map(({ message }) => message);
}

/** Finds each path that a linked repository ever had for a file with one of these names. */
export function findRepositoryPaths(db: Database, names: Iterable<number>) {
  return inChunks(new Set(names), (chunk) =>
    db
      .selectFrom('commit_files')
      .innerJoin('commits', 'commits.id', 'commit_files.commit_id')
      .select(['repository', 'path'])
      .where('name', 'in', chunk)
      .union(db.selectFrom('branch_files').select(['repository', 'path']).where('name', 'in', chunk)),
  );
}

export async function loadKnownFiles(db: Database): Promise<Map<number, number>> {
  const rows = await db.selectFrom('known_files').selectAll().execute();
  return new Map(rows.map(({ repository, since }) => [repository, since]));
}

/** Null says that the repository's files are not all known. */
export async function saveKnownFiles(db: Database, repository: number, since: number | null): Promise<void> {
  await db.deleteFrom('known_files').where('repository', '=', repository).execute();
  if (since !== null) await insertRows(db, 'known_files', [{ repository, since }]);
}

export async function filterForeign(db: Database, messages: Iterable<number>): Promise<Set<number>> {
  const rows = await inChunks(new Set(messages), (chunk) =>
    db.selectFrom('foreign_patches').select('message').where('message', 'in', chunk),
  );
  return new Set(rows.map(({ message }) => message));
}

export async function saveForeign(db: Database, added: number[], removed: number[]): Promise<void> {
  await inChunks(removed, (chunk) => db.deleteFrom('foreign_patches').where('message', 'in', chunk));
  await insertRows(
    db,
    'foreign_patches',
    added.map((message) => ({ message })),
  );
}
