import { withTopFolders } from '../../git/known-paths.ts';
import { isMissingObject } from '../../git/log.ts';
import type { Repository } from '../../git/repository.ts';
import { insertRows } from '../../store/chunks.ts';
import { deleteBranchFiles } from '../../store/landing/files.ts';
import type { Database } from '../../store/schema.ts';
import { nameKeyOf } from '../landing/foreign-patches.ts';

/** A clone may also hold the whole history of another tree. */
const MAX_COMMITS = 20_000;

/** The paths that were added on any branch but the linked one. A partial clone that lacks their trees has none. */
export async function listBranchPaths(repository: Repository, tip: string): Promise<string[]> {
  const revisions = [
    '--branches',
    '--remotes',
    '--glob=refs/linked/*',
    '--not',
    tip,
    `--max-count=${MAX_COMMITS}`,
  ];
  const output = ['--format=', '--name-only', '-z', '--no-renames', '--diff-filter=A', '--no-show-signature'];
  const names = await repository.run(['log', ...output, ...revisions, '--']).catch((error: unknown) => {
    if (isMissingObject(error)) return '';
    throw error;
  });
  return withTopFolders(names.toString().split('\0').filter(Boolean));
}

/** Stores them in place of the former ones, and returns whether they differ. */
export async function replaceBranchFiles(
  db: Database,
  repository: number,
  paths: string[],
): Promise<boolean> {
  const former = new Set(await deleteBranchFiles(db, repository));
  await insertRows(
    db,
    'branch_files',
    paths.map((path) => ({ repository, name: nameKeyOf(path), path })),
  );
  return former.size !== paths.length || paths.some((path) => !former.has(path));
}
