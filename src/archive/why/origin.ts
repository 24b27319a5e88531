// What the archive knows of one commit.
import type { Commit } from '../../git/commit.ts';
import type { Evidence } from '../../git/match.ts';
import type { Store } from '../../store/dialect/dialect.ts';
import { findCommits } from '../../store/landing/commits.ts';
import { NotFound } from '../errors.ts';
import { readCommit, type CommitRecord } from '../landing/commit-record.ts';
import { toIso } from '../phrases/time.ts';
import { loadMailsInOrder, summarise } from '../read/records.ts';
import { findPatchOf } from './find-patch.ts';

export interface Origin extends CommitRecord {
  match: { evidence: Evidence; similarity: number } | null;
}

/** `known` is what git gave, if it could. */
export async function readOrigin(
  store: Store,
  list: string | undefined,
  hash: string,
  known: Commit | undefined,
): Promise<Origin> {
  const db = store.read;
  const isStored = async () =>
    (await findCommits(db, hash)).some(({ fingerprint, is_merge }) => fingerprint !== null && !is_merge);
  const stored = await readCommit(db, hash).catch(async (error: unknown) => {
    if (error instanceof NotFound && known && !(await isStored())) return undefined;
    throw error;
  });
  if (stored) return { ...stored, match: stored.patch?.landed.find(({ commit }) => commit === hash) ?? null };

  const { title, author, committed } = known!;
  const found = await findPatchOf(store, list, known!);
  const mails = await loadMailsInOrder(db, found?.revisions ?? []);
  const alike = await summarise(
    db,
    mails.sort((a, b) => a.row.date - b.row.date),
  );
  const patch = alike.find(({ messageId }) => messageId === found?.patch.message_id) ?? null;
  // The same patch may have landed in a linked branch, where all its revisions are known.
  const landed = patch?.landed[0]?.commit ?? patch?.landedRevision?.commit;
  const revisions = landed ? (await readCommit(db, landed)).revisions : alike;
  return {
    commit: hash,
    title,
    author,
    date: toIso(committed),
    revertedBy: null,
    patch,
    match: found?.patch ?? null,
    revisions,
  };
}
