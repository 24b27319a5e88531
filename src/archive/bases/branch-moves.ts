// What a sync, or unlinking a repository, means for the bases of a list.
import { GitError } from '../../git/process.ts';
import type { Repository } from '../../git/repository.ts';
import {
  deleteAllBases,
  endPostponements,
  listBasesIn,
  loadWatched,
  markListDue,
  markSeriesDue,
  NO_BASE,
  NO_RESULT,
  updateBases,
} from '../../store/bases/bases.ts';
import { loadRepositories, type RepositoryRow } from '../../store/landing/repositories.ts';
import type { Database } from '../../store/schema.ts';
import type { Transaction } from '../transaction.ts';

/** The paths that differ between two tips, or null if that cannot be told. */
export async function listChangedPaths(repository: Repository, from: string | null, to: string) {
  if (from === null) return null;
  try {
    const names = await repository.run(['diff-tree', '-r', '-z', '--name-only', '--no-renames', from, to]);
    return new Set(names.toString().split('\0'));
  } catch (error) {
    if (error instanceof GitError) return null;
    throw error;
  }
}

/** `row` is the repository as it was before the sync, and `gone` the commits that its branch has lost. */
export async function noteBranchMove(
  db: Database,
  row: RepositoryRow,
  changed: Set<string> | null,
  gone: string[],
): Promise<void> {
  await endPostponements(db);
  if (gone.length > 0) {
    const lost = new Set(gone);
    const bases = await listBasesIn(db, row.id);
    await updateBases(
      db,
      bases.flatMap(({ series, hash }) => (lost.has(hash ?? '') ? series : [])),
      NO_BASE,
    );
  }
  if (changed === null || gone.length > 0) return markListDue(db, row.list, row.synced_at === null);
  const touched = (await loadWatched(db, row.list)).filter(
    ({ paths, awaits_declared }) =>
      awaits_declared || (JSON.parse(paths) as string[]).some((path) => changed.has(path)),
  );
  await markSeriesDue(
    db,
    touched.map(({ series }) => series),
  );
}

/** Call this once the repository's row is deleted. */
export async function forgetBasesIn(tx: Transaction, repository: number, list: string): Promise<void> {
  const { db } = tx;
  const series = (await listBasesIn(db, repository)).map((row) => row.series);
  await updateBases(db, series, NO_RESULT);
  tx.marks().addSeries(series);
  await tx.settle();
  if ((await loadRepositories(db)).length > 0) await markListDue(db, list, true);
  else await deleteAllBases(db);
}
