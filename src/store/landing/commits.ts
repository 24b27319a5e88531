import { sql } from 'kysely';
import { inChunks, ROWS_PER_INSERT } from '../chunks.ts';
import { deleteOwned } from '../delete.ts';
import { precompiledIn } from '../precompiled.ts';
import type { CommitRow, Database } from '../schema.ts';

const SHORTEST_ID = 7;
const MAX_COMMITS_PER_PREFIX = 100;

/** Inserts commits or replaces outdated ones, and returns those that it wrote. */
export function saveCommitRows(db: Database, commits: CommitRow[]) {
  return inChunks(
    commits,
    (chunk) =>
      db
        .insertInto('commits')
        .values(chunk)
        .onConflict((conflict) =>
          conflict
            .columns(['hash', 'repository'])
            .doUpdateSet((eb) => ({
              committed: eb.ref('excluded.committed'),
              reverts: eb.ref('excluded.reverts'),
              title: eb.ref('excluded.title'),
              fingerprint: eb.ref('excluded.fingerprint'),
              is_outdated: 0,
              lacks_paths: 0,
            }))
            .where('commits.is_outdated', '=', 1)
            .where('excluded.fingerprint', 'is not', null),
        )
        .returning(['id', 'hash']),
    ROWS_PER_INSERT,
  );
}

export async function listHashes(
  db: Database,
  repository: number,
  only?: 'skipped' | 'outdated' | 'pathless' | 'merges',
): Promise<string[]> {
  const rows = await db
    .selectFrom('commits')
    .select('hash')
    .where('repository', '=', repository)
    .$if(only === 'skipped', (query) => query.where('fingerprint', 'is', null))
    .$if(only === 'outdated', (query) => query.where('is_outdated', '=', 1))
    .$if(only === 'pathless', (query) => query.where('lacks_paths', '=', 1))
    .$if(only === 'merges', (query) => query.where('is_merge', '=', 1))
    .execute();
  return rows.map(({ hash }) => hash);
}

/** Deletes commits with their lookup keys and paths, and returns their row ids and what they revert. */
export async function deleteCommits(db: Database, repository: number, hashes: string[]) {
  const rows = await inChunks(hashes, (chunk) =>
    db
      .deleteFrom('commits')
      .where('hash', 'in', chunk)
      .where(sql`repository + 0`, '=', repository)
      .returning(['id', 'reverts']),
  );
  const ids = rows.map(({ id }) => id);
  await deleteOwned(db, 'commit', ids);
  return rows;
}

export function loadCommits(db: Database, ids: Iterable<number>) {
  return inChunks(ids, (chunk) =>
    db
      .selectFrom('commits')
      .innerJoin('repositories', 'repositories.id', 'commits.repository')
      .selectAll('commits')
      .select('list')
      .where('commits.id', 'in', chunk),
  );
}

/** The commits whose id starts with these hex digits. */
export function hashStartsWith(prefix: string) {
  return sql<boolean>`commits.hash >= ${prefix} and commits.hash < ${`${prefix}g`}`;
}

export function findCommits(db: Database, prefix: string) {
  return db
    .selectFrom('commits')
    .selectAll()
    .where(hashStartsWith(prefix))
    .orderBy('hash')
    .limit(MAX_COMMITS_PER_PREFIX)
    .execute();
}

const selectReverts = precompiledIn((db, chunk: string[]) =>
  db
    .selectFrom('commits')
    .select(['hash', 'reverts'])
    .where('reverts', 'is not', null)
    .where(sql`substr(reverts, 1, 7)`, 'in', chunk)
    .orderBy('committed'),
);

/** Maps each of these commits that was reverted to the commit that reverts it. */
export async function findReverts(db: Database, hashes: string[]): Promise<Map<string, string>> {
  const rows = await selectReverts(db, new Set(hashes.map((hash) => hash.slice(0, SHORTEST_ID))));
  return new Map(
    hashes.flatMap((hash) => {
      const revert = rows.find(({ reverts }) => reverts !== null && hash.startsWith(reverts));
      return revert ? [[hash, revert.hash]] : [];
    }),
  );
}

/** Those of these commits that a repository's linked branch has. */
export async function filterHashes(db: Database, repository: number, hashes: string[]): Promise<string[]> {
  const rows = await inChunks(hashes, (chunk) =>
    db.selectFrom('commits').select('hash').where('repository', '=', repository).where('hash', 'in', chunk),
  );
  return rows.map(({ hash }) => hash);
}
