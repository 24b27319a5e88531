import { group } from 'd3-array';
import { matchingKeys, type Fingerprint } from '../../git/fingerprint.ts';
import { matchCommit } from '../../git/match.ts';
import { insertRows } from '../../store/chunks.ts';
import { loadCommits } from '../../store/landing/commits.ts';
import { commitsWithKeys, loadPatchFingerprints, patchesWithKeys } from '../../store/landing/fingerprints.ts';
import { loadLists } from '../../store/index/messages.ts';
import type { Database, MatchRow } from '../../store/schema.ts';
import { parseFingerprint } from './parse-fingerprint.ts';

export interface Fingerprinted {
  id: number;
  fingerprint: Fingerprint;
}

type Pair = [patch: number, commit: number];

/** Only the candidates nearest in time are compared, since a title such as "Update translations" recurs without end. */
const NEAREST_PER_KEY = 50;

/** Stores the lookup keys of patches or commits, and pairs each with those on the other side that share a key. */
async function saveKeysAndPair(
  db: Database,
  side: 'patch' | 'commit',
  fingerprinted: Fingerprinted[],
): Promise<Pair[]> {
  const keyed = fingerprinted.map(({ id, fingerprint }) => ({
    id,
    date: fingerprint.date ?? 0,
    keys: matchingKeys(fingerprint),
  }));
  const rows = keyed.flatMap(({ id, keys }) => keys.map((key) => ({ key, owner: id })));
  await insertRows(db, `${side}_keys`, rows);
  const others = await (side === 'patch' ? commitsWithKeys : patchesWithKeys)(
    db,
    new Set(rows.map(({ key }) => key)),
  );
  const othersByKey = group(others, ({ key }) => key);
  return keyed.flatMap(({ id, date, keys }) => {
    const nearest = keys.flatMap((key) =>
      (othersByKey.get(key) ?? [])
        .sort((a, b) => Math.abs(a.date - date) - Math.abs(b.date - date))
        .slice(0, NEAREST_PER_KEY),
    );
    return [...new Set(nearest.map(({ owner }) => owner))].map((other): Pair =>
      side === 'patch' ? [id, other] : [other, id],
    );
  });
}

/** Indexes patches or commits whose fingerprints are stored, and returns their matches on the other side. */
export async function findMatches(
  db: Database,
  side: 'patch' | 'commit',
  fingerprinted: Fingerprinted[],
): Promise<MatchRow[]> {
  const pairs = await saveKeysAndPair(db, side, fingerprinted);
  const patchIds = [...new Set(pairs.map(([patch]) => patch))];
  const lists = group(await loadLists(db, patchIds), ({ message }) => message);
  const patches = new Map(
    (await loadPatchFingerprints(db, patchIds)).map(({ message, fingerprint }) => [
      message,
      parseFingerprint(fingerprint),
    ]),
  );
  const commits = new Map(
    (await loadCommits(db, new Set(pairs.map(([, commit]) => commit)))).map(({ id, list, fingerprint }) => [
      id,
      fingerprint === null ? undefined : { list, fingerprint: parseFingerprint(fingerprint) },
    ]),
  );
  return pairs.flatMap(([message, commit_id]) => {
    const [patch, commit] = [patches.get(message), commits.get(commit_id)];
    if (!patch || !commit || !lists.get(message)?.some(({ list }) => list === commit.list)) return [];
    const match = matchCommit(patch, commit.fingerprint);
    return match ? { commit_id, message, ...match, landed: 0, edits: null } : [];
  });
}
