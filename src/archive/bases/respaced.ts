// A diff whose tabs became spaces is well formed, so only the repository shows the damage.
import { findBase, type Search } from '../../git/bases/find-base.ts';
import type { MessageRow } from '../../store/schema.ts';
import type { Workbench } from './workbench.ts';

/** Where the series was made. On a commit that is further off, white space may differ for other reasons. */
const LIKELY_BASES = ['declared', 'blobs', 'landed', 'date'] as const;

/** Of a series that has no base, the patches without a tab that apply only if white space is ignored. */
export async function findRespaced(
  searches: (Search & { bench: Workbench; owners: MessageRow[] })[],
  patches: MessageRow[],
): Promise<number[]> {
  const suspects = patches.filter((patch) => !patch.damaged && searches[0]?.bench.lacksTabs(patch));
  if (suspects.length === 0) return [];
  const loose = searches.map((search) => ({ ...search, ignoresSpace: true }));
  const found = await findBase(loose, LIKELY_BASES);
  if (!found) return [];
  const { branch, diffs, paths, owners } = found.search;
  await branch.scratch.start(found.commit, diffs, paths);
  const refused = new Set<number | undefined>();
  for (const [at, diff] of diffs.entries()) {
    if (!(await branch.scratch.push([diff]))) continue;
    refused.add(owners[at]?.id);
    await branch.scratch.push([diff], true);
  }
  return suspects.flatMap(({ id }) => (refused.has(id) ? id : []));
}
