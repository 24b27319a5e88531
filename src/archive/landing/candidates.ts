import { group } from 'd3-array';
import type { CommitFingerprint, PatchFingerprint } from '../../git/fingerprint.ts';
import { commitKeys } from '../../git/keys.ts';
import { mailKeys, matchMail } from '../../git/parts.ts';
import { insertMissingRows } from '../../store/chunks.ts';
import { loadLists } from '../../store/index/messages.ts';
import { insertCandidates, type Pair } from '../../store/landing/candidates.ts';
import { loadCommits } from '../../store/landing/commits.ts';
import { commitsWithKeys, loadPatchFingerprints, patchesWithKeys } from '../../store/landing/fingerprints.ts';
import type { Database } from '../../store/schema.ts';
import { parseFingerprint, parsePatchFingerprint } from '../parse/parse-fingerprint.ts';

type Patches = Map<number, PatchFingerprint>;
type Commits = Map<number, { list: string; fingerprint: CommitFingerprint }>;

/**
 * A patch is compared only with the commits nearest in time, since a title such as "Update translations" recurs
 * without end. A commit is compared with every patch, so that no flood of mail can crowd out the right one.
 */
const NEAREST_PER_KEY = 500;

async function saveKeys(db: Database, table: 'patch_keys' | 'commit_keys', keys: Map<number, number[]>) {
  const rows = [...keys].flatMap(([owner, own]) => own.map((key) => ({ key, owner })));
  await insertMissingRows(db, table, rows);
  return new Set(rows.map(({ key }) => key));
}

async function saveCandidates(
  db: Database,
  pairs: Pair[],
  patches: Patches,
  commits: Commits,
): Promise<Pair[]> {
  const lists = group(await loadLists(db, [...patches.keys()]), ({ message }) => message);
  const candidates = pairs.flatMap(({ message, commit_id }) => {
    const [patch, commit] = [patches.get(message), commits.get(commit_id)];
    if (!patch || !commit || !lists.get(message)?.some(({ list }) => list === commit.list)) return [];
    const match = matchMail(patch, commit.fingerprint);
    return match ? { commit_id, message, ...match } : [];
  });
  await insertCandidates(db, candidates);
  return candidates;
}

/** Indexes patches and pull requests, and stores how they relate to the stored commits. */
export async function addPatchCandidates(db: Database, patches: Patches): Promise<Pair[]> {
  const keys = new Map([...patches].map(([id, fingerprint]) => [id, mailKeys(fingerprint)]));
  const byKey = group(await commitsWithKeys(db, await saveKeys(db, 'patch_keys', keys)), ({ key }) => key);
  const pairs = [...keys].flatMap(([message, own]) => {
    const date = patches.get(message)?.date ?? 0;
    const nearest = own.flatMap((key) =>
      (byKey.get(key) ?? [])
        .sort((a, b) => Math.abs(a.date - date) - Math.abs(b.date - date))
        .slice(0, NEAREST_PER_KEY),
    );
    return [...new Set(nearest.map(({ owner }) => owner))].map((commit_id) => ({ message, commit_id }));
  });
  const rows = await loadCommits(db, new Set(pairs.map(({ commit_id }) => commit_id)));
  const commits: Commits = new Map();
  for (const { id, list, fingerprint } of rows)
    if (fingerprint !== null) commits.set(id, { list, fingerprint: parseFingerprint(fingerprint) });
  return saveCandidates(db, pairs, patches, commits);
}

/** Indexes commits, and stores how they relate to the stored patches and pull requests. */
export async function addCommitCandidates(db: Database, commits: Commits): Promise<Pair[]> {
  const keys = new Map([...commits].map(([id, { fingerprint }]) => [id, commitKeys(fingerprint)]));
  const byKey = group(await patchesWithKeys(db, await saveKeys(db, 'commit_keys', keys)), ({ key }) => key);
  const pairs = [...keys].flatMap(([commit_id, own]) => {
    const owners = own.flatMap((key) => byKey.get(key) ?? []).map(({ owner }) => owner);
    return [...new Set(owners)].map((message) => ({ message, commit_id }));
  });
  const rows = await loadPatchFingerprints(db, new Set(pairs.map(({ message }) => message)));
  const patches = new Map(
    rows.map(({ message, fingerprint }) => [message, parsePatchFingerprint(fingerprint)]),
  );
  return saveCandidates(db, pairs, patches, commits);
}
