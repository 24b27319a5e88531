import { isWrappedTail, recoverHunkLines } from './damaged-hunk.ts';
import { readFileHeader } from './file-header.ts';
import type { Hunk, Parsed } from './model.ts';

const HUNK_HEADER = /^@@ -(\d{1,9})(?:,(\d{1,9}))? \+(\d{1,9})(?:,(\d{1,9}))? @@ ?(.*)/;
/** More text than this between two hunks is prose, not the remains of a hunk. */
const MAX_STRAY_LINES = 3;
/** A changed line, as opposed to a signature's dashes, a rule or an item of a list. */
const CHANGE = /^(?:\+(?!\+)|-(?![- ]|\r?$))/;
/** Diff tools write these lines between two files. */
const BETWEEN_FILES =
  /^(?:diff |Index: |Only in |Binary files? |Files |Common sub|Property changes|={5}|\? )/;
const NBSP_INDENT = /^\+ ?\u00a0[\u00a0 ]/;

export function isHunkHeader(line: string | undefined): boolean {
  return line !== undefined && line.startsWith('@@ -') && HUNK_HEADER.test(line);
}

/** Reads by the header's counts, as git does. Returns null if the lines do not match the counts. */
function readCountedLines(lines: string[], start: number, hunk: Hunk): string[] | null {
  const body: string[] = [];
  let oldLeft = hunk.oldCount;
  let newLeft = hunk.newCount;
  for (let at = start; oldLeft > 0 || newLeft > 0 || lines[at]?.startsWith('\\ '); at++) {
    // Mailers strip the lone space from a blank context line, and git allows that.
    const line = lines[at] === '' ? ' ' : lines[at];
    const sign = line?.[0];
    if (line === undefined || !(sign === ' ' || sign === '+' || sign === '-' || sign === '\\')) return null;
    if (sign === ' ' || sign === '-') oldLeft--;
    if (sign === ' ' || sign === '+') newLeft--;
    if (oldLeft < 0 || newLeft < 0) return null;
    body.push(line);
  }
  return body;
}

function nextBoundary(lines: string[], start: number): number {
  let at = start;
  while (at < lines.length && !isHunkHeader(lines[at]) && !readFileHeader(lines, at)) at++;
  return at;
}

/** Lines left over before the next hunk make git refuse the patch. */
function hasLeftovers(lines: string[], end: number): boolean {
  const boundary = nextBoundary(lines, end);
  if (boundary === end || !isHunkHeader(lines[boundary])) return false;
  return (
    boundary - end <= MAX_STRAY_LINES || lines.slice(end, boundary).every((line) => /^(?:[ +-]|$)/.test(line))
  );
}

/** A hunk that is a line short can make up its counts with the next file's `---` and `+++`. */
function endsInFileHeader(lines: string[], end: number): boolean {
  return (
    !!lines[end - 2]?.startsWith('--- ') && !!lines[end - 1]?.startsWith('+++ ') && isHunkHeader(lines[end])
  );
}

/** A hunk that is a removed line short can make up its counts with the dashes of git's signature. */
function endsInSignature(lines: string[], end: number): boolean {
  return lines[end - 1] === '-- ' && /^\d+\.\d+\.\d/.test(lines[end] ?? '');
}

/**
 * Finds the real end of a file's last hunk when more changes, or the tail of a wrapped line, follow the
 * counted lines. git drops such lines silently.
 */
function overrunEnd(lines: string[], end: number): number {
  const next = lines[end] ?? '';
  if (CHANGE.test(next)) {
    let at = end;
    while (CHANGE.test(lines[at] ?? '') || lines[at]?.startsWith(' ')) at++;
    return at;
  }
  const last = lines[end - 1] ?? '';
  const isTail = last.startsWith('+') && !BETWEEN_FILES.test(next) && isWrappedTail(last, next);
  return isTail && (lines[end + 1] === '-- ' || readFileHeader(lines, end + 1)) ? end + 1 : end;
}

export function readUnifiedHunk(lines: string[], start: number): Parsed<Hunk> | null {
  const header = HUNK_HEADER.exec(lines[start] ?? '');
  if (!header) return null;
  const hunk: Hunk = {
    oldStart: Number(header[1]),
    oldCount: Number(header[2] ?? 1),
    newStart: Number(header[3]),
    newCount: Number(header[4] ?? 1),
    heading: header[5] ?? '',
    lines: [],
  };
  const counted = readCountedLines(lines, start + 1, hunk);
  const end = start + 1 + (counted?.length ?? 0);
  if (counted && !hasLeftovers(lines, end) && !endsInFileHeader(lines, end) && !endsInSignature(lines, end)) {
    const overrun = isHunkHeader(lines[end]) ? end : overrunEnd(lines, end);
    if (overrun > end) {
      const whole = recoverHunkLines(lines.slice(start, overrun), hunk, {
        hunkFollows: true,
        diffEnds: false,
      });
      return { ...whole, end: start + whole.end };
    }
    hunk.lines = counted;
    // Added lines keep their sign, so their counts cannot show this damage.
    const hasNbsp = counted.some(
      (line) => (line.charCodeAt(2) === 0xa0 || line.charCodeAt(1) === 0xa0) && NBSP_INDENT.test(line),
    );
    return { value: hunk, end, damage: hasNbsp ? ['nbsp'] : [] };
  }

  const boundary = nextBoundary(lines, start + 1);
  const recovered = recoverHunkLines(lines.slice(start, boundary), hunk, {
    hunkFollows: isHunkHeader(lines[boundary]),
    diffEnds: boundary === lines.length,
  });
  return { ...recovered, end: start + recovered.end };
}
