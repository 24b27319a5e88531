// A revert can itself be reverted, which brings the first commit back.
import { findCommits, findReverts } from '../../store/landing/commits.ts';
import type { Database } from '../../store/schema.ts';

/** Real chains have two or three links, and abbreviated ids could be made to form a circle. */
const MAX_CHAIN = 10;

/** Those of the commits whose change has been taken out again. */
export async function findUndone(db: Database, hashes: string[], links = MAX_CHAIN): Promise<Set<string>> {
  if (hashes.length === 0 || links === 0) return new Set();
  const reverts = await findReverts(db, hashes);
  const undoneReverts = await findUndone(db, [...reverts.values()], links - 1);
  return new Set([...reverts].flatMap(([hash, revert]) => (undoneReverts.has(revert) ? [] : hash)));
}

/** The row ids of the commits that these revert or bring back. */
export async function listReverted(
  db: Database,
  commits: { reverts: string | null }[],
  links = MAX_CHAIN,
): Promise<number[]> {
  if (commits.length === 0 || links === 0) return [];
  const reverted = [];
  for (const prefix of new Set(commits.flatMap(({ reverts }) => reverts ?? [])))
    reverted.push(...(await findCommits(db, prefix)));
  return [...reverted.map(({ id }) => id), ...(await listReverted(db, reverted, links - 1))];
}
