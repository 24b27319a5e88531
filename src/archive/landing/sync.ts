import { asError } from 'catch-unknown';
import { readCommits, type Commit } from '../../git/commit.ts';
import { fingerprintCommit } from '../../git/fingerprint.ts';
import { Repository } from '../../git/repository.ts';
import type { Store } from '../../store/dialect/dialect.ts';
import { deleteCommits, insertCommits, listHashes } from '../../store/landing/commits.ts';
import { deleteMatches } from '../../store/landing/matches.ts';
import { updateRepository, type RepositoryRow } from '../../store/landing/repositories.ts';
import type { Database } from '../../store/schema.ts';
import { syncMailmap } from '../people/mailmap.ts';
import type { ViewParser } from '../read/views.ts';
import { inTransaction, withoutEvents, type Transaction } from '../transaction.ts';
import { findMatches } from './candidates.ts';
import { recordEdits } from './edits.ts';
import { matchWaitingPatches } from './match-patches.ts';
import { findRepository, resolveRef } from './repositories.ts';
import { updateLandings } from './update-landings.ts';

export interface SyncCounts {
  read: number;
  skipped: number;
  /** Commits that rewritten history no longer holds. */
  dropped: number;
}

export interface SyncOptions {
  signal?: AbortSignal;
  parser?: ViewParser;
  progressed?(done: number, total: number): void;
}

const COMMITS_PER_WRITE = 500;

/** A commit that could not be read is given as its hash, and is stored without a fingerprint. */
function toEntry({ id: repository, follows_links }: RepositoryRow, commit: Commit | string) {
  if (typeof commit === 'string')
    return { row: { repository, hash: commit, committed: 0, reverts: null, title: '', fingerprint: null } };
  const { hash, committed, reverts, title } = commit;
  const fingerprint = fingerprintCommit(follows_links ? commit : { ...commit, links: [] });
  return {
    row: { repository, hash, committed, reverts, title, fingerprint: JSON.stringify(fingerprint) },
    fingerprint,
  };
}

type Entry = ReturnType<typeof toEntry>;

async function saveCommits(tx: Transaction, entries: Entry[]): Promise<void> {
  const fingerprints = new Map(entries.map((entry) => [entry.row.hash, entry.fingerprint]));
  const inserted = await insertCommits(
    tx.db,
    entries.map((entry) => entry.row),
  );
  const fingerprinted = inserted.flatMap(({ id, hash }) => {
    const fingerprint = fingerprints.get(hash);
    return fingerprint ? { id, fingerprint } : [];
  });
  await updateLandings(tx, { added: await findMatches(tx.db, 'commit', fingerprinted) });
}

/** Works out which commits to read, which to forget, and which skipped ones to try again. */
async function compareHistory(db: Database, row: RepositoryRow, repository: Repository, tip: string) {
  const skipped = await listHashes(db, row.id, true);
  if (row.tip !== null && skipped.length === 0 && (await repository.resolve(row.tip))) {
    const [wanted, gone] = [
      await repository.listCommits(tip, row.tip),
      await repository.listCommits(row.tip, tip),
    ];
    return { wanted, gone, retried: [] };
  }
  // What was skipped may be readable now, and a shallow clone may have grown at its old end.
  const [stored, all] = [new Set(await listHashes(db, row.id)), new Set(await repository.listCommits(tip))];
  const retried = new Set(skipped.filter((hash) => all.has(hash)));
  return {
    wanted: [...all].filter((hash) => !stored.has(hash) || retried.has(hash)),
    gone: [...stored].filter((hash) => !all.has(hash)),
    retried: [...retried],
  };
}

async function syncHistory(store: Store, row: RepositoryRow, repository: Repository, options: SyncOptions) {
  const [tip, object_stamp] = [await resolveRef(repository, row.ref), await repository.objectStamp()];
  const counts: SyncCounts = { read: 0, skipped: 0, dropped: 0 };
  if (tip === row.tip && object_stamp === row.object_stamp) return counts;
  const write = (work: (tx: Transaction) => Promise<void>) =>
    inTransaction(store, async (tx) => {
      await findRepository(tx.db, row.id);
      // The first sync finds old commits, so it logs no events.
      await work(row.synced_at === null ? withoutEvents(tx) : tx);
    });

  const { wanted, gone: unreachable, retried } = await compareHistory(store.read, row, repository, tip);
  const shallowEnds = await repository.shallowEnds(tip);
  let gone = unreachable;
  // `git fetch --depth` hides commits that are still part of the history.
  if (shallowEnds.length > 0 && gone.length > 0) {
    const rewritten = new Set(
      row.tip === null ? [] : await repository.listRewritten(row.tip, tip, shallowEnds),
    );
    gone = gone.filter((hash) => rewritten.has(hash));
  }
  // The tip is cleared until the end, so that after an interruption the next sync compares the whole history.
  await write(async (tx) => {
    await updateRepository(tx.db, row.id, { tip: null });
    await deleteCommits(tx.db, row.id, retried);
  });
  let entries = shallowEnds.map((hash) => toEntry(row, hash));
  const flush = async () => {
    await write((tx) => saveCommits(tx, entries));
    for (const { fingerprint } of entries) counts[fingerprint ? 'read' : 'skipped']++;
    options.progressed?.(counts.read + counts.skipped, wanted.length);
    entries = [];
  };
  const readable = wanted.filter((hash) => !shallowEnds.includes(hash));
  for await (const commit of readCommits(repository, readable)) {
    options.signal?.throwIfAborted();
    if (entries.push(toEntry(row, commit)) >= COMMITS_PER_WRITE) await flush();
  }
  await flush();

  await syncMailmap(store, row.id, repository, tip, options.signal);

  // Old commits are dropped last, so that a patch whose commit was only rebased stays accepted throughout.
  await write(async (tx) => {
    const deleted = await deleteMatches(tx.db, 'commit_id', await deleteCommits(tx.db, row.id, gone));
    await updateLandings(tx, { deleted });
    await updateRepository(tx.db, row.id, { tip, object_stamp });
  });
  return { ...counts, dropped: gone.length };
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
    const repository = new Repository(row.path);
    await matchWaitingPatches(store, options.signal, options.parser);
    const counts = await syncHistory(store, row, repository, options);
    await recordEdits(store, id, repository, options);
    await recordAttempt({ synced_at: Date.now(), error: null });
    return counts;
  } catch (error) {
    if (!options.signal?.aborted) await recordAttempt({ error: asError(error).message });
    throw error;
  }
}
