// Finds the branches on which open series landed. Only the operator knows if a branch holds finished work, so nothing closes.
import { greatest, group, min } from 'd3-array';
import { titleKey } from '../../assemble/report-keys.ts';
import { readOtherBranches, type BranchCommit } from '../../git/branches.ts';
import { GitError } from '../../git/process.ts';
import { isUrl } from '../../git/remote.ts';
import { Repository } from '../../git/repository.ts';
import { MAX_POSTED_LATE_MS } from '../../git/thresholds.ts';
import { isSamePerson } from '../../mail/person.ts';
import { loadOpenPatches } from '../../store/landing/open-patches.ts';
import { loadRepositories } from '../../store/landing/repositories.ts';
import type { Database } from '../../store/schema.ts';
import { findRepository } from './repositories.ts';

export interface BranchSuggestion {
  ref: string;
  /** How many open series it holds, besides those of the suggestions before it. */
  series: number;
}

type OpenPatch = Awaited<ReturnType<typeof loadOpenPatches>>[number];

const MAX_SUGGESTIONS = 3;

/** The series of which each open patch has a commit with its title and author. */
function findHeld(series: OpenPatch[][], commits: BranchCommit[]): OpenPatch[][] {
  const titled = group(commits, ({ title }) => titleKey(title));
  const isHeld = (patch: OpenPatch) =>
    titled
      .get(patch.report_key)
      ?.some(
        ({ author, committed }) =>
          isSamePerson(author, patch) && committed >= patch.date - MAX_POSTED_LATE_MS,
      );
  return series.filter((patches) => patches.every(isHeld));
}

/** A mirror has only the linked branch, so this looks at local repositories alone. */
export async function suggestBranches(db: Database, id: number): Promise<BranchSuggestion[]> {
  const { list, path, tip } = await findRepository(db, id);
  const patches = tip === null || isUrl(path) ? [] : await loadOpenPatches(db, list);
  if (tip === null || patches.length === 0) return [];
  const since = Math.max(0, (min(patches, ({ date }) => date) ?? 0) - MAX_POSTED_LATE_MS);
  let branches;
  try {
    branches = await readOtherBranches(new Repository(path), tip, since);
  } catch (error) {
    // A sync reports what is wrong with the repository.
    if (error instanceof GitError) return [];
    throw error;
  }
  for (const link of await loadRepositories(db))
    if (link.list === list && link.path === path) branches.delete(link.ref.replace(/^refs\/\w+\//, ''));

  const series = [...group(patches, (patch) => patch.series).values()];
  let held = [...branches].map(([ref, commits]) => ({ ref, series: findHeld(series, commits) }));
  const suggestions: BranchSuggestion[] = [];
  while (suggestions.length < MAX_SUGGESTIONS) {
    const best = greatest(held, (each) => each.series.length);
    if (!best?.series.length) break;
    suggestions.push({ ref: best.ref, series: best.series.length });
    const taken = new Set(best.series);
    held = held.map((each) => ({ ...each, series: each.series.filter((one) => !taken.has(one)) }));
  }
  return suggestions;
}
