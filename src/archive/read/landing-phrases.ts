import type { RepairedFile } from '../../git/repair/repair.ts';
import { quotePath } from '../../patch/diff/paths.ts';
import type { Landing } from '../references/landings.ts';

export function describeEvidence({ evidence, similarity }: Pick<Landing, 'evidence' | 'similarity'>): string {
  return {
    link: 'the commit names this mail',
    'patch-id': 'same patch id',
    'same-lines': 'same changed lines',
    similar: `${similarity}% of the changed lines are the same`,
    contained: 'the commit holds its lines, among other changes',
    'author-date': 'rewritten, with the same author and author date',
    title: 'rewritten, with the same author and much the same title',
    'same-place': 'rewritten, by the same author at the same place',
    split: 'one of the commits that it was split into',
    merge: 'the merge of what it asks to pull',
    'fast-forward': 'the last commit that it asks to pull',
    correction: 'a maintainer said so',
  }[evidence];
}

export const BASE_DESCRIPTIONS = {
  given: 'the commit that was given',
  blobs: 'the blobs that the diff names; apply it with git apply --3way',
  landing: 'the parent of the commit that it landed as',
  date: "the branch at the mail's date",
  tip: 'the tip of the branch',
};

/** Formats ascending line numbers with runs as ranges, such as "3, 7-9". */
export function describeLines(numbers: number[]): string {
  const runs: [number, number][] = [];
  for (const number of numbers) {
    const run = runs.at(-1);
    if (run?.[1] === number - 1) run[1] = number;
    else runs.push([number, number]);
  }
  return runs.map(([first, last]) => (first === last ? first : `${first}-${last}`)).join(', ');
}

/** The lines of a repair's label that say what is a guess. */
export function describeGuesses(files: RepairedFile[]): string[] {
  const inferred = files.flatMap(({ path, inferred: lines }) =>
    lines.length > 0 ? `  ${quotePath(path)}: ${describeLines(lines)}` : [],
  );
  return [
    inferred.length > 0
      ? 'White space was inferred in these added lines of the new files:'
      : 'No line was inferred.',
    ...inferred,
    ...files.flatMap(({ path, notes }) => notes.map((note) => `In ${quotePath(path)}, ${note}.`)),
  ];
}
