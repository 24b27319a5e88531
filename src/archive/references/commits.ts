import { findCommits } from '../../store/landing/commits.ts';
import { loadMatches } from '../../store/landing/matches.ts';
import type { Database } from '../../store/schema.ts';
import type { LandedRevision, Landing } from './landings.ts';

/** Finds the commit that an abbreviation names, with the patches that it was made from. A title settles a tie. */
export async function findNamedCommit(db: Database, abbreviation: string, title: string | null = null) {
  const all = await findCommits(db, abbreviation);
  const isOne = (commits: typeof all) => new Set(commits.map(({ hash }) => hash)).size === 1;
  // Two repositories can hold one commit.
  const commits = isOne(all) ? all : all.filter((commit) => commit.title === title);
  if (!commits[0] || !isOne(commits)) return undefined;
  const matches = await loadMatches(
    db,
    'commit_id',
    commits.map(({ id }) => id),
  );
  const patches = matches.filter(({ landed, series }) => landed && series !== null);
  return {
    commit: commits[0].hash,
    patches: patches.sort((a, b) => a.date - b.date || a.message_id.localeCompare(b.message_id)),
  };
}

/** The commit that has a patch's change, be it made from this mail or from another revision. A revert undoes that. */
export function commitOf(patch: { landed: Landing[]; landedRevision: LandedRevision | null }): string | null {
  return patch.landed.find(({ revertedBy }) => !revertedBy)?.commit ?? patch.landedRevision?.commit ?? null;
}
