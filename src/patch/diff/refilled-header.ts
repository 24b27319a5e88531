import type { Read } from './model.ts';

const MAX_LINES = 10;
const MAX_LENGTH = 2000;
const THROUGH_HUNK_HEADER = /^ (.*? \+\+\+ \S+ @@ -[\d,]+ \+[\d,]+ @@)/;
const FIELD_START = / (?=(?:index|old mode|new mode|new file|deleted file|---|\+\+\+) |@@ -)/;

/**
 * Some mailers fill a git header like a paragraph, so that its fields and the first `@@` stand amid
 * lines. Gives the header line by line again, with that hunk header last.
 */
export function rebuildRefilledHeader(lines: string[], start: number): Read<string[]> | null {
  if (!lines[start]?.startsWith('diff --git')) return null;
  let paragraph = '';
  for (let at = start; at < Math.min(start + MAX_LINES, lines.length); at++) {
    const line = lines[at] ?? '';
    if (at > start && line.startsWith('diff ')) break;
    paragraph += ` ${line.trim()}`;
    if (paragraph.length > MAX_LENGTH) break;
    const header = THROUGH_HUNK_HEADER.exec(paragraph)?.[1];
    if (header) return { value: header.split(FIELD_START), end: at + 1, damage: ['wrapped'] };
  }
  return null;
}
