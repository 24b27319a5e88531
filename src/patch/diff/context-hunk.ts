import type { Hunk, Parsed } from './model.ts';

const HUNK_SEPARATOR = '*'.repeat(15);
const OLD_RANGE = /^\*\*\* (\d{1,9})(?:,(\d{1,9}))? \*\*\*\*/;
const NEW_RANGE = /^--- (\d{1,9})(?:,(\d{1,9}))? ----/;

function readSide(lines: string[], start: number, range: RegExpExecArray, marks: RegExp) {
  const count = Number(range[2] ?? range[1]) - Number(range[1]) + 1;
  const side: string[] = [];
  let end = start + 1;
  for (; side.length < count && end < lines.length; end++) {
    const line = lines[end] ?? '';
    if (line.startsWith('\\ ')) continue;
    // diff omits a side that has no changes, so a blank line starts a side only if a marked line follows.
    const isBlankContext = line.trim() === '' && (side.length > 0 || marks.test(lines[end + 1] ?? ''));
    if (!isBlankContext && !marks.test(line)) break;
    side.push(isBlankContext ? '  ' : line);
  }
  return { first: Number(range[1]), side, end, isShort: side.length > 0 && side.length < count };
}

function interleave(before: string[], after: string[]): string[] {
  const unified: string[] = [];
  const isChange = (line: string | undefined) => line !== undefined && !line.startsWith(' ');
  for (
    let inBefore = 0, inAfter = 0;
    inBefore < before.length || inAfter < after.length;
    inBefore++, inAfter++
  ) {
    while (isChange(before[inBefore])) unified.push(`-${before[inBefore++]?.slice(2)}`);
    while (isChange(after[inAfter])) unified.push(`+${after[inAfter++]?.slice(2)}`);
    const context = before[inBefore] ?? after[inAfter];
    if (context !== undefined) unified.push(` ${context.slice(2)}`);
  }
  return unified;
}

/** Reads a hunk of `diff -c`, and gives it in unified form. */
export function readContextHunk(lines: string[], start: number): Parsed<Hunk> | null {
  const oldRange = lines[start]?.startsWith(HUNK_SEPARATOR) && OLD_RANGE.exec(lines[start + 1] ?? '');
  if (!oldRange) return null;
  const before = readSide(lines, start + 1, oldRange, /^[ !-](?:[ \t]|$)/);
  const newRange = NEW_RANGE.exec(lines[before.end] ?? '');
  const after = newRange && readSide(lines, before.end, newRange, /^[ !+](?:[ \t]|$)/);
  const unified = interleave(before.side, after?.side ?? []);
  return {
    value: {
      oldStart: before.first,
      oldCount: unified.filter((line) => !line.startsWith('+')).length,
      newStart: after?.first ?? before.first,
      newCount: unified.filter((line) => !line.startsWith('-')).length,
      heading: lines[start]?.slice(HUNK_SEPARATOR.length).trim() ?? '',
      lines: unified,
    },
    end: after?.end ?? before.end,
    damage: !after || before.isShort || after.isShort ? ['truncated'] : [],
  };
}
