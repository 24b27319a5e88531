import { sql } from 'kysely';
import { inChunks } from '../chunks.ts';
import { precompiled, precompiledBy } from '../precompiled.ts';
import type { Database, MatchRow } from '../schema.ts';
import { hasRows } from '../admin/tables.ts';

export type MatchColumn = 'commit_id' | 'message';

const selectMatches = precompiledBy((db, column: MatchColumn, chunk: number[]) =>
  db
    .selectFrom('matches')
    .innerJoin('commits', 'commits.id', 'matches.commit_id')
    .innerJoin('messages', 'messages.id', 'matches.message')
    .select(['commit_id', 'message', 'evidence', 'similarity', 'closeness', 'landed'])
    .select(['hash', 'title', 'committed', 'repository', 'message_id', 'date', 'series'])
    .where(`matches.${column}`, 'in', chunk)
    .orderBy('committed')
    .orderBy('hash'),
);

export function loadMatches(db: Database, column: MatchColumn, ids: Iterable<number>) {
  return selectMatches(db, column, new Set(ids));
}

export type StoredMatch = Awaited<ReturnType<typeof loadMatches>>[number];

export function deleteMatches(db: Database, column: MatchColumn, ids: number[]): Promise<MatchRow[]> {
  return inChunks(ids, (chunk) => db.deleteFrom('matches').where(column, 'in', chunk).returningAll());
}

export async function deleteMatch(
  db: Database,
  { commit_id, message }: Pick<MatchRow, MatchColumn>,
): Promise<void> {
  await db.deleteFrom('matches').where('commit_id', '=', commit_id).where('message', '=', message).execute();
}

export async function updateMatch(
  db: Database,
  { commit_id, message }: Pick<MatchRow, MatchColumn>,
  change: Partial<MatchRow>,
): Promise<void> {
  await db
    .updateTable('matches')
    .set(change)
    .where('commit_id', '=', commit_id)
    .where('message', '=', message)
    .execute();
}

/** Loads the landings in a repository whose edits have not been computed yet. */
export function loadLandingsWithoutEdits(db: Database, repository: number) {
  return db
    .selectFrom('matches')
    .innerJoin('commits', 'commits.id', 'matches.commit_id')
    .innerJoin('messages', 'messages.id', 'matches.message')
    .select(['commit_id', 'message', 'hash'])
    .where(sql<boolean>`landed = 1 and edits is null`)
    .where(sql`repository + 0`, '=', repository)
    .where('kind', '=', 'patch')
    .execute();
}

const selectEdits = precompiled((db, [message]: [number]) =>
  db
    .selectFrom('matches')
    .innerJoin('commits', 'commits.id', 'matches.commit_id')
    .innerJoin('repositories', 'repositories.id', 'commits.repository')
    .select(['hash', 'edits', 'publish', 'is_public'])
    .where('message', '=', message)
    .where('landed', '=', 1),
);

export function loadEdits(db: Database, message: number) {
  return selectEdits(db, [message]);
}

export function hasMatches(db: Database): Promise<boolean> {
  return hasRows(db, 'matches');
}
