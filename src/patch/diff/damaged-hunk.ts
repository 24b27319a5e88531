import type { Damage, Hunk, Parsed } from './model.ts';

interface HunkPosition {
  /** If another hunk follows, every line up to it belongs to this hunk, whatever the counts say. */
  hunkFollows: boolean;
  diffEnds: boolean;
}

/** One way to read a damaged hunk, with the old and new lines that its header still expects. */
interface Reading extends Parsed<Hunk> {
  oldLeft: number;
  newLeft: number;
  reachesSignature: boolean;
}

/** No mailer wraps narrower than this. */
const NARROWEST_WRAP = 60;
const TAB_WIDTH = 8;
const HAS_SIGN = /^[ +\\-]/;
/** Wrapping can move a long option or an operator to the start of a line, where it looks like a diff sign. */
const SIGN_LIKE_WORD = /^(?:--[a-z]|[+-] \S)/;

/**
 * Which lines may be joined to the previous one: none, those without a sign, or also those that only seem
 * to have one.
 */
type Joining = 'none' | 'unsigned' | 'sign-like';

/** A line can only be the tail of the one before if its first word would not have fitted there. */
function couldContinue(previous: string, line: string, joining: Joining): boolean {
  if (joining === 'none' || line === '' || line.startsWith('\t')) return false;
  if (HAS_SIGN.test(line) && !(joining === 'sign-like' && SIGN_LIKE_WORD.test(line))) return false;
  const tabs = previous.split('\t').length - 1;
  return previous.length + tabs * (TAB_WIDTH - 1) + 1 + (line.split(' ', 1)[0]?.length ?? 0) > NARROWEST_WRAP;
}

/** Whether a mailer may have wrapped `line` off the end of `previous`. */
export function isWrappedTail(previous: string, line: string): boolean {
  return couldContinue(previous, line, 'unsigned');
}

function readHunkLines(lines: string[], counts: Hunk, position: HunkPosition, joining: Joining): Reading {
  const hunk: Hunk = { ...counts, lines: [] };
  const damage = new Set<Damage>();
  let { oldCount: oldLeft, newCount: newLeft } = counts;
  let reachesSignature = false;
  const headingTails: string[] = [];
  let end = 1;
  for (; end < lines.length; end++) {
    const written = lines[end] ?? '';
    let line = written.replaceAll('\u00a0', ' ');
    if (couldContinue(lines[end - 1] ?? '', line, joining)) {
      const head = hunk.lines.pop();
      if (head === undefined) headingTails.push(line.trim());
      else hunk.lines.push(/\s$/.test(lines[end - 1] ?? '') ? head + line : `${head} ${line}`);
      damage.add('wrapped');
      continue;
    }
    const isComplete = oldLeft <= 0 && newLeft <= 0;
    reachesSignature = /^--[ -]?$/.test(line) && position.diffEnds && !/^[+-]/.test(lines[end + 1] ?? '');
    const isPastHunk = isComplete && !line.startsWith('\\') && !position.hunkFollows;
    if (reachesSignature || isPastHunk) break;
    if (isComplete && line === '') continue;

    if (line !== written) damage.add('nbsp');
    if (!HAS_SIGN.test(line)) {
      if (line !== '') damage.add('whitespace');
      line = ` ${line}`;
    }
    if (line[0] === ' ' || line[0] === '-') oldLeft--;
    if (line[0] === ' ' || line[0] === '+') newLeft--;
    hunk.lines.push(line);
  }
  if (headingTails.length > 0) hunk.heading = `${hunk.heading.trimEnd()} ${headingTails.join(' ')}`.trim();
  return { value: hunk, end, damage: [...damage], oldLeft, newLeft, reachesSignature };
}

function countMismatch({ oldLeft, newLeft }: Reading): number {
  return Math.abs(oldLeft) + Math.abs(newLeft);
}

/** Returns the damage that only the header's line counts reveal. */
function damageFromCounts(reading: Reading, position: HunkPosition): Damage[] {
  const { oldLeft, newLeft, damage } = reading;
  if (countMismatch(reading) === 0) return damage.length === 0 ? ['malformed'] : [];
  const lacksOnlyContext = oldLeft === newLeft && oldLeft > 0;
  // A mailer that strips indentation drops blank lines too. A mail that continues was not truncated.
  const mailContinues = !position.diffEnds || reading.reachesSignature;
  if (lacksOnlyContext && (damage.includes('whitespace') || mailContinues)) return ['whitespace'];
  if (position.diffEnds && oldLeft >= 0 && newLeft >= 0) return ['truncated'];
  return damage.length === 0 ? ['malformed'] : [];
}

/**
 * People cut a hunk short and continue with prose. If all earlier lines have their sign, an unsigned line
 * after a blank line starts that prose.
 */
function withoutProse(lines: string[]): string[] {
  const prose = lines.findIndex((line, at) => at > 0 && line !== '' && !HAS_SIGN.test(line));
  if (prose < 0 || lines[prose - 1] !== '' || !/^\p{L}/u.test(lines[prose] ?? '')) return lines;
  const written = lines.slice(0, lines.slice(0, prose).findLastIndex(Boolean) + 1);
  const keepsContextSpace = written.some((line) => /^ [^ ]/.test(line));
  return keepsContextSpace && !lines.slice(prose).some((line) => line.startsWith('+')) ? written : lines;
}

/**
 * Recovers a hunk whose lines do not match its counts. A line with no sign is either context that
 * lost its leading space or the tail of a wrapped line; the counts decide between the two readings.
 * `text` runs from the hunk's header to the next header of any kind.
 */
export function recoverHunkLines(text: string[], counts: Hunk, position: HunkPosition): Parsed<Hunk> {
  const lines = position.diffEnds ? withoutProse(text) : text;
  const unsigned = readHunkLines(lines, counts, position, 'unsigned');
  const signLike = readHunkLines(lines, counts, position, 'sign-like');
  const joined = countMismatch(unsigned) > 0 && countMismatch(signLike) === 0 ? signLike : unsigned;
  const unjoined = readHunkLines(lines, counts, position, 'none');
  const keepsContextSpace = lines.some((line) => /^[ \u00a0]./.test(line));
  const isWrapped = countMismatch(joined) === 0 || (keepsContextSpace && countMismatch(unjoined) > 0);
  const reading = isWrapped ? joined : unjoined;
  const damage = [...new Set([...reading.damage, ...damageFromCounts(reading, position)])];
  return { value: reading.value, end: reading.end, damage };
}
