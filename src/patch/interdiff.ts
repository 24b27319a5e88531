import { structuredPatch } from 'diff';
import type { FileDiff } from './diff/model.ts';

/** With more differing lines than this, an interdiff is slow to compute and too long to be useful. */
const MAX_EDIT_LENGTH = 2000;

/** Returns a diff without its line numbers and blob ids, which change whenever the base does. */
export function comparableLines(files: FileDiff[]): string[] {
  return files.flatMap(({ path, hunks }) => [
    `## ${path}`,
    ...hunks.flatMap(({ heading, lines }) => [`@@ ${heading}`.trimEnd(), ...lines]),
  ]);
}

/**
 * Compares two texts as `git range-diff` does: each line gets an extra sign in front, and `…` marks
 * omitted lines. The result is empty if the texts are equal.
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
