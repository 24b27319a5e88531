import { groupBy } from '../../common/group-by.ts';
import { keysOf, type Fingerprint } from '../../git/fingerprint.ts';
import { matchCommit } from '../../git/match.ts';
import { insertRows } from '../../store/chunks.ts';
import { loadCommits } from '../../store/landing/commits.ts';
import { commitsWithKeys, loadPatchPrints, patchesWithKeys } from '../../store/landing/fingerprints.ts';
import { loadLists } from '../../store/index/messages.ts';
import type { Database, MatchRow } from '../../store/schema.ts';

export interface Printed {
  id: number;
  print: Fingerprint;
}

type Pair = [patch: number, commit: number];

/** A title such as "Update translations" can recur without end. */
const NEAREST_PER_KEY = 50;

const parsePrint = (json: string | null) => JSON.parse(json ?? 'null') as Fingerprint;

/** Files the keys of one side, and pairs each with those of the other side that share a key. */
async function fileAndPair(db: Database, side: 'patch' | 'commit', printed: Printed[]): Promise<Pair[]> {
  const keyed = printed.map(({ id, print }) => ({ id, date: print.date ?? 0, keys: keysOf(print) }));
  const rows = keyed.flatMap(({ id, keys }) => keys.map((key) => ({ key, owner: id })));
  await insertRows(db, `${side}_keys`, rows);
  const others = await (side === 'patch' ? commitsWithKeys : patchesWithKeys)(
    db,
    new Set(rows.map(({ key }) => key)),
  );
  const shelves = groupBy(others, ({ key }) => key);
  return keyed.flatMap(({ id, date, keys }) => {
    const nearest = keys.flatMap((key) =>
      (shelves.get(key) ?? [])
        .sort((a, b) => Math.abs(a.date - date) - Math.abs(b.date - date))
        .slice(0, NEAREST_PER_KEY),
    );
    return [...new Set(nearest.map(({ owner }) => owner))].map((other): Pair =>
      side === 'patch' ? [id, other] : [other, id],
    );
  });
}

/** Indexes patches or commits whose fingerprints are stored, and gives their matches on the other side. */
export async function findMatches(
  db: Database,
  side: 'patch' | 'commit',
  printed: Printed[],
): Promise<MatchRow[]> {
  const pairs = await fileAndPair(db, side, printed);
  const patchIds = [...new Set(pairs.map(([patch]) => patch))];
  const lists = groupBy(await loadLists(db, patchIds), ({ message }) => message);
  const patches = new Map(
    (await loadPatchPrints(db, patchIds)).map(({ message, fingerprint }) => [
      message,
      parsePrint(fingerprint),
    ]),
  );
  const commits = new Map(
    (await loadCommits(db, new Set(pairs.map(([, commit]) => commit)))).map(({ id, list, fingerprint }) => [
      id,
      { list, print: parsePrint(fingerprint) },
    ]),
  );
  return pairs.flatMap(([message, commit_id]) => {
    const [patch, commit] = [patches.get(message), commits.get(commit_id)];
    if (!patch || !commit || !lists.get(message)?.some(({ list }) => list === commit.list)) return [];
    const match = matchCommit(patch, commit.print);
    return match ? { commit_id, message, ...match, landed: 0, edits: null } : [];
  });
}
