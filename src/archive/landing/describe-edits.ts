import type { FileDiff } from '../../patch/diff/model.ts';
import { baseName } from '../../patch/diff/paths.ts';
import { interdiff } from '../../patch/interdiff.ts';
import type { Patch } from '../../patch/patch.ts';

/** Leaves out context and folders, which change even when a patch is merely applied to another tree. */
function changedLines(files: FileDiff[], ignoreWhitespace: boolean): string[] {
  return files
    .toSorted((a, b) => baseName(a.path).localeCompare(baseName(b.path), 'en'))
    .flatMap(({ path, hunks }) => [
      `## ${baseName(path)}`,
      ...hunks.flatMap(({ lines }) => lines.filter((line) => line[0] === '+' || line[0] === '-')),
    ])
    .map((line) => (ignoreWhitespace ? line.replace(/\s+/g, ' ').trimEnd() : line));
}

/** What differs between a patch and the diff of the commit that was made from it. */
export function describeEdits({ files, damage }: Patch, committed: FileDiff[]): string {
  const isDamaged = damage.length > 0;
  return interdiff(changedLines(files, isDamaged), changedLines(committed, isDamaged)).join('\n');
}
