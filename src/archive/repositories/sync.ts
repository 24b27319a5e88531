import { asError } from 'catch-unknown';
import type { FetchProgress } from '../../git/remote-process.ts';
import type { Repository } from '../../git/repository.ts';
import { summariseCommits, type CommitSummariser } from '../../git/summarise.ts';
import type { Store } from '../../store/dialect/dialect.ts';
import { deleteCommits, listHashes } from '../../store/landing/commits.ts';
import { loadKnownFiles, saveKnownFiles } from '../../store/landing/files.ts';
import { updateRepository, type RepositoryRow } from '../../store/landing/repositories.ts';
import { listChangedPaths, noteBranchMove } from '../bases/branch-moves.ts';
import { updateForeignPatchesOfList } from '../landing/foreign-patches.ts';
import { matchWaitingPatches } from '../landing/match-patches.ts';
import { openLinked, updateMirror } from '../landing/mirrors.ts';
import { forgetCommits } from '../landing/update-landings.ts';
import type { ViewParser } from '../parse/views.ts';
import { HISTORY, inTransaction, NEWS, type Cause, type Transaction } from '../transaction.ts';
import { compareHistory } from './compare-history.ts';
import { recordEdits } from './edits.ts';
import { syncKeyring } from './keyring.ts';
import { syncMailmap } from './mailmap.ts';
import { syncMaintainers } from './maintainers.ts';
import { listBranchPaths, replaceBranchFiles } from './other-branches.ts';
import { findRepository, resolveRef } from './repositories.ts';
import { readAndSave, saveCommits, type CommitEntry } from './save-commits.ts';
import { bit } from '../../store/schema.ts';
import { isPublicUrl, setPublishing } from './publishing.ts';
import { expireRefsNowAndThen } from '../bases/expire-refs.ts';

export interface SyncCounts {
  read: number;
  skipped: number;
  /** Commits that rewritten history no longer holds. */
  dropped: number;
}

export interface SyncOptions {
  signal?: AbortSignal;
  parser?: ViewParser;
  summarise?: CommitSummariser;
  fetchProgressed?: (progress: FetchProgress) => void;
  progressed?(done: number, total: number): void;
}

async function syncHistory(
  store: Store,
  row: RepositoryRow,
  repository: Repository,
  tip: string,
  options: SyncOptions,
) {
  const object_stamp = await repository.objectStamp();
  const counts: SyncCounts = { read: 0, skipped: 0, dropped: 0 };
  const matchPatches = () => matchWaitingPatches(store, options.signal, options.parser);
  if (tip === row.tip && object_stamp === row.object_stamp) {
    await matchPatches();
    return counts;
  }
  // The first sync finds old commits.
  const cause = row.synced_at === null ? HISTORY : NEWS;
  const write = (as: Cause, work: (tx: Transaction) => Promise<void>) =>
    inTransaction(store, (tx) => findRepository(tx.db, row.id).then(() => work(tx)), as);

  const { fresh, old, gone, retried, shallowEnds } = await compareHistory(store.read, row, repository, tip);
  // The tip is cleared until the end, so that after an interruption the next sync compares the whole history.
  await write(HISTORY, async (tx) => {
    await updateRepository(tx.db, row.id, { tip: null });
    await forgetCommits(tx, await deleteCommits(tx.db, row.id, retried));
  });
  let done = 0;
  const saveWith = (as: Cause) => async (entries: CommitEntry[]) => {
    // Patches are matched only now, so that another thread can read commits meanwhile.
    await matchPatches();
    await write(as, (tx) => saveCommits(tx, row.list, entries));
    options.progressed?.((done += entries.length), old.length + fresh.length);
  };
  const saveAndCount = async (entries: CommitEntry[]) => {
    await saveWith(cause)(entries);
    for (const { fingerprint } of entries)
      if (!fingerprint?.isMerge) counts[fingerprint ? 'read' : 'skipped']++;
  };
  const source = {
    row,
    repository,
    summarise: options.summarise ?? summariseCommits,
    signal: options.signal,
  };
  if (old.length > 0) await readAndSave(source, old, [], saveWith(HISTORY));
  const since = await readAndSave(source, fresh, shallowEnds, saveAndCount);

  await syncMailmap(store, row.id, repository, tip, options.signal);
  await syncMaintainers(store, row.id, repository, tip);
  await syncKeyring(store, row.id, repository, tip);

  // Old commits are dropped last, so that a patch whose commit was only rebased stays accepted throughout.
  const merges = new Set(gone.length > 0 ? await listHashes(store.read, row.id, 'merges') : []);
  const changed = await listChangedPaths(repository, row.tip, tip);
  const branchPaths = await listBranchPaths(repository, tip);
  await write(cause, async (tx) => {
    await forgetCommits(tx, await deleteCommits(tx.db, row.id, gone));
    await updateRepository(tx.db, row.id, { tip, object_stamp });
    await tx.settle();
    await noteBranchMove(tx.db, row, changed, gone);
    const before = (await loadKnownFiles(tx.db)).get(row.id) ?? null;
    // An outdated commit that could not be read again may have no stored paths.
    const known = (await listHashes(tx.db, row.id, 'pathless')).length > 0 ? null : since;
    await saveKnownFiles(tx.db, row.id, known);
    const haveBranchesChanged = await replaceBranchFiles(tx.db, row.id, branchPaths);
    if (known !== before || gone.length > 0 || haveBranchesChanged)
      await tx.within(before === null ? HISTORY : cause, (part) =>
        updateForeignPatchesOfList(part, row.list),
      );
  });
  return { ...counts, dropped: gone.filter((hash) => !merges.has(hash)).length };
}

/** Brings the archive up to date with a repository. It may be interrupted, and may run twice at once. */
export async function syncRepository(
  store: Store,
  id: number,
  options: SyncOptions = {},
): Promise<SyncCounts> {
  const row = await findRepository(store.read, id);
  const recordAttempt = (change: Partial<RepositoryRow>) =>
    inTransaction(store, (tx) => updateRepository(tx.db, id, { ...change, tried_at: tx.now }));
  try {
    await updateMirror(store, row, { signal: options.signal, progressed: options.fetchProgressed });
    const { repository, ref } = openLinked(store, row);
    const tip = await resolveRef(repository, ref);
    // This comes first, so that no commit is served that was made after the remote was closed.
    if (tip !== row.tip || !row.is_public) {
      const is_public = bit(await isPublicUrl(row, options));
      if (is_public !== row.is_public)
        await inTransaction(store, ({ db }) => setPublishing(db, id, { is_public }));
    }
    const counts = await syncHistory(store, row, repository, tip, options);
    await recordEdits(store, id, repository, options);
    await expireRefsNowAndThen(store);
    await recordAttempt({ synced_at: Date.now(), error: null });
    return counts;
  } catch (error) {
    if (!options.signal?.aborted) await recordAttempt({ error: asError(error).message });
    throw error;
  }
}
