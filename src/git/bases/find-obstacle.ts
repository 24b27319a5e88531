import type { ApplyFailure } from '../apply.ts';
import type { Branch, Stack } from './branch.ts';

/**
 * Finds the commit after `base` since which the diff fails that fails at the tip. Returns null if no
 * commit has touched their files.
 */
export async function findObstacle(
  branch: Branch,
  { diffs, paths }: Stack,
  base: string,
  atTip: ApplyFailure,
): Promise<{ commit: string; failure: ApplyFailure } | null> {
  // A later diff may have begun to fail sooner, but `git am` never gets to it.
  const stack = { diffs: diffs.slice(0, atTip.at + 1), paths };
  const range = ['--first-parent', branch.tip, `^${base}`];
  const changes = await branch.listChanges(range, [...new Set([...atTip.paths, ...stack.paths])]);
  if (changes.length === 0) return null;
  const commits = [...changes, base];
  // The steps back from the tip double, so that a recent obstacle is found before one that was reverted long ago.
  let [failing, failure] = [0, atTip];
  let applying: number | undefined;
  while (failing + 1 < (applying ?? commits.length)) {
    const at = applying === undefined ? Math.min(2 * failing + 1, changes.length) : (failing + applying) >> 1;
    const outcome = await branch.apply(commits[at] ?? base, stack);
    if (outcome) [failing, failure] = [at, outcome];
    else applying = at;
  }
  if (applying !== undefined) return { commit: commits[failing] ?? base, failure };
  // What is left of a partly landed series may need the rest as it was posted, and so apply to no commit.
  const [commit] = await branch.listChanges(['-1', ...range], atTip.paths);
  return commit ? { commit, failure: atTip } : null;
}
