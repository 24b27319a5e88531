import { readPaths } from '../../git/commit.ts';
import type { CommitFingerprint } from '../../git/fingerprint.ts';
import { withTopFolders } from '../../git/known-paths.ts';
import type { Repository } from '../../git/repository.ts';
import type { CommitSummariser, CommitSummary } from '../../git/summarise.ts';
import { MAX_BASE_AGE_MS } from '../../git/thresholds.ts';
import { insertRows } from '../../store/chunks.ts';
import { deleteOwned } from '../../store/delete.ts';
import { deleteCandidates } from '../../store/landing/candidates.ts';
import { saveCommitRows } from '../../store/landing/commits.ts';
import { findHomelessWithNames, loadKnownFiles } from '../../store/landing/files.ts';
import type { RepositoryRow } from '../../store/landing/repositories.ts';
import { bit, type CommitRow } from '../../store/schema.ts';
import { addCommitCandidates } from '../landing/candidates.ts';
import { nameKeyOf, updateForeignPatches } from '../landing/foreign-patches.ts';
import { listReverted } from '../landing/reverts.ts';
import { updateLandings } from '../landing/update-landings.ts';
import type { Transaction } from '../transaction.ts';

const COMMITS_PER_WRITE = 500;

/** What is stored of a commit. */
export interface CommitEntry {
  row: CommitRow;
  fingerprint: CommitFingerprint | null;
  paths: string[];
}

function toEntry({ id: repository, follows_links }: RepositoryRow, commit: CommitSummary): CommitEntry {
  const { hash, committed, reverts, title, paths } = commit;
  const fingerprint = follows_links ? commit.fingerprint : { ...commit.fingerprint, messageIds: [] };
  const read = { fingerprint: JSON.stringify(fingerprint), is_merge: bit(fingerprint.isMerge) };
  return {
    row: { repository, hash, committed, reverts, title, ...read, is_outdated: 0 },
    fingerprint,
    paths,
  };
}

/** A commit whose diff could not be read is stored without a fingerprint. */
function toSkippedEntry(repository: number, hash: string, committed: number, paths: string[]): CommitEntry {
  const unread = { reverts: null, title: '', fingerprint: null };
  return {
    row: { repository, hash, committed, ...unread, is_merge: 0, is_outdated: 0 },
    fingerprint: null,
    paths,
  };
}

/** Stores commits of a list's repository, and updates the patches that they land or prove to be this project's. */
export async function saveCommits(tx: Transaction, list: string, entries: CommitEntry[]): Promise<void> {
  const byHash = new Map(entries.map((entry) => [entry.row.hash, entry]));
  const rows = await saveCommitRows(
    tx.db,
    entries.map(({ row }) => row),
  );
  const saved = rows.map(({ id, hash }) => ({ id, ...byHash.get(hash) }));
  const commits = saved.map(({ id }) => id);
  await deleteOwned(tx.db, 'commit', commits);
  const before = await deleteCandidates(tx.db, 'commit_id', commits);
  const after = await addCommitCandidates(
    tx.db,
    new Map(saved.flatMap(({ id, fingerprint }) => (fingerprint ? [[id, { list, fingerprint }]] : []))),
  );
  const reverted = await listReverted(
    tx.db,
    entries.map(({ row }) => row),
  );
  await updateLandings(tx, {
    commits: [...commits, ...reverted],
    newCommits: commits,
    messages: [...before, ...after].map(({ message }) => message),
  });

  const files = saved.flatMap(({ id, paths = [] }) =>
    withTopFolders(paths).map((path) => ({ commit_id: id, name: nameKeyOf(path), path })),
  );
  await insertRows(tx.db, 'commit_files', files);
  const repository = entries[0]?.row.repository ?? 0;
  // A first sync judges all of the list's patches when it ends.
  if (!(await loadKnownFiles(tx.db)).has(repository)) return;
  const names = files.map(({ name }) => name);
  await updateForeignPatches(tx, await findHomelessWithNames(tx.db, repository, names));
}

interface CommitSource {
  row: RepositoryRow;
  repository: Repository;
  summarise: CommitSummariser;
  signal: AbortSignal | undefined;
}

/** Stores commits in batches. Returns the time from which their files are all known, or null if there is none. */
export async function readAndSave(
  { row, repository, summarise, signal }: CommitSource,
  hashes: string[],
  shallowEnds: string[],
  save: (entries: CommitEntry[]) => Promise<void>,
): Promise<number | null> {
  let entries: CommitEntry[] = [];
  const add = async (entry: CommitEntry) => {
    signal?.throwIfAborted();
    if (entries.push(entry) < COMMITS_PER_WRITE) return;
    await save(entries);
    entries = [];
  };
  const skipped = [...shallowEnds];
  for await (const commit of summarise(
    repository,
    hashes.filter((hash) => !shallowEnds.includes(hash)),
  ))
    if (typeof commit === 'string') skipped.push(commit);
    else await add(toEntry(row, commit));

  let since = 0;
  for await (const { hash, committed, paths } of readPaths(repository, skipped)) {
    // A shallow clone does not show the files that were deleted before its end.
    if (shallowEnds.includes(hash)) since = Math.max(since, committed + MAX_BASE_AGE_MS);
    if (paths === null) since = Infinity;
    await add(toSkippedEntry(row.id, hash, committed, paths ?? []));
  }
  await save(entries);
  return since === Infinity ? null : since;
}
