import { structuredPatch } from 'diff';
import type { FileDiff } from './diff/model.ts';

/** Past this many differing lines the search for the shortest edit costs too much, and tells little. */
const MAX_EDIT_LENGTH = 2000;

/** A diff without its line numbers and blob ids, which change whenever the base does. */
export function comparableLines(files: FileDiff[]): string[] {
  return files.flatMap(({ path, hunks }) => [
    `## ${path}`,
    ...hunks.flatMap(({ heading, lines }) => [`@@ ${heading}`.trimEnd(), ...lines]),
  ]);
}

/**
 * What changed between two texts, as `git range-diff` shows it: each line has a sign of its own in
 * front, and `…` stands for lines left out. Empty when they are equal.
 */
export function interdiff(before: string[], after: string[]): string[] {
  const text = (lines: string[]) => lines.map((line) => `${line}\n`).join('');
  const patch = structuredPatch('', '', text(before), text(after), '', '', {
    context: 3,
    maxEditLength: MAX_EDIT_LENGTH,
  });
  if (!patch) return [`… more than ${MAX_EDIT_LENGTH} lines differ`];
  return patch.hunks.flatMap(({ lines }, at) => (at > 0 ? ['…', ...lines] : lines));
}
