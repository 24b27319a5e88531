import type { Parsed } from './model.ts';

const MAX_LINES = 10;
const MAX_LENGTH = 2000;
const THROUGH_HUNK_HEADER = /^ (.*? \+\+\+ \S+ @@ -[\d,]+ \+[\d,]+ @@)/;
const FIELD_START = / (?=(?:index|old mode|new mode|new file|deleted file|---|\+\+\+) |@@ -)/;

/**
 * Some mailers reflow a git header like a paragraph, which puts its fields and the first `@@` in the
 * middle of lines. Returns the header with one field on each line, and the hunk header last.
 */
export function rebuildRefilledHeader(lines: string[], start: number): Parsed<string[]> | null {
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
