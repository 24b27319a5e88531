import type { Repository } from '../../git/repository.ts';
import { listHashes } from '../../store/landing/commits.ts';
import type { RepositoryRow } from '../../store/landing/repositories.ts';
import type { Database } from '../../store/schema.ts';

async function listDifferences(db: Database, row: RepositoryRow, repository: Repository, tip: string) {
  const skipped = await listHashes(db, row.id, 'skipped');
  if (row.tip !== null && skipped.length === 0 && (await repository.resolve(row.tip))) {
    const [wanted, gone] = [
      await repository.listCommits(tip, row.tip),
      await repository.listCommits(row.tip, tip),
    ];
    return { wanted, gone, retried: [], outdated: [] };
  }
  // What was skipped may be readable now, and a shallow clone may have grown at its old end.
  const [stored, all] = [new Set(await listHashes(db, row.id)), new Set(await repository.listCommits(tip))];
  const retried = new Set(skipped.filter((hash) => all.has(hash)));
  const outdated = await listHashes(db, row.id, 'outdated');
  return {
    wanted: [...all].filter((hash) => !stored.has(hash) || retried.has(hash)),
    gone: [...stored].filter((hash) => !all.has(hash)),
    retried: [...retried],
    outdated: outdated.filter((hash) => all.has(hash) && !retried.has(hash)),
  };
}

/**
 * Works out which commits are `fresh`, which are `old` and must be read again with no events, which are `gone`, and
 * which skipped ones are `retried` among the fresh.
 */
export async function compareHistory(db: Database, row: RepositoryRow, repository: Repository, tip: string) {
  const { wanted, gone: unreachable, retried, outdated } = await listDifferences(db, row, repository, tip);
  const shallowEnds = await repository.shallowEnds(tip);
  let gone = unreachable;
  // `git fetch --depth` hides commits that are still part of the history.
  if (shallowEnds.length > 0 && gone.length > 0) {
    const rewritten = new Set(
      row.tip === null ? [] : await repository.listRewritten(row.tip, tip, shallowEnds),
    );
    gone = gone.filter((hash) => rewritten.has(hash));
  }
  // Format 1 stored no merges, so those from before its last sync are not news either.
  const merges = new Set(outdated.length > 0 ? await repository.listMergesUpTo(tip, row.synced_at ?? 0) : []);
  const old = [...wanted.filter((hash) => merges.has(hash)), ...outdated];
  return {
    fresh: wanted.filter((hash) => !merges.has(hash)),
    old: old.filter((hash) => !shallowEnds.includes(hash)),
    gone,
    retried,
    shallowEnds,
  };
}
