import { deleteWithOwned } from '../delete.ts';
import type { Row } from '../durable-schema.ts';
import { precompiled } from '../precompiled.ts';
import type { Database } from '../schema.ts';

export type RepositoryRow = Row<'repositories'>;

export function insertRepository(
  db: Database,
  repository: Omit<RepositoryRow, 'id'>,
): Promise<RepositoryRow> {
  return db.insertInto('repositories').values(repository).returningAll().executeTakeFirstOrThrow();
}

const selectAll = precompiled((db) => db.selectFrom('repositories').selectAll().orderBy('id'));

export function loadRepositories(db: Database): Promise<RepositoryRow[]> {
  return selectAll(db, []);
}

export async function updateRepository(
  db: Database,
  id: number,
  change: Partial<RepositoryRow>,
): Promise<void> {
  await db.updateTable('repositories').set(change).where('id', '=', id).execute();
}

export async function deleteRepository(db: Database, id: number): Promise<void> {
  await deleteWithOwned(db, 'repository', [id]);
}

export async function countCommits(db: Database, repository: number) {
  const commits = db.selectFrom('commits').where('repository', '=', repository).where('is_merge', '=', 0);
  const count = async (chosen: typeof commits) =>
    (await chosen.select((eb) => eb.fn.countAll<number>().as('count')).executeTakeFirstOrThrow()).count;
  const landings = db.selectFrom('matches').select('commit_id').where('landed', '=', 1);
  return {
    commits: await count(commits),
    skipped: await count(commits.where('fingerprint', 'is', null)),
    matched: await count(commits.where('id', 'in', landings)),
  };
}
