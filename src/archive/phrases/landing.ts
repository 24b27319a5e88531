import type { Landing } from '../landing/records.ts';

export function shortCommitId(commit: string): string {
  return commit.slice(0, 12);
}

export function describeEvidence({ evidence, similarity }: Landing): string {
  return {
    link: 'the commit names this mail',
    'patch-id': 'same patch id',
    'same-lines': 'same changed lines',
    similar: `${similarity}% of the changed lines are the same`,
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
