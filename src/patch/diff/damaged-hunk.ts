import type { Damage, Hunk, Read } from './model.ts';

interface Surroundings {
  /** Everything up to the next hunk belongs to this one, whatever the counts say. */
  hunkFollows: boolean;
  diffEnds: boolean;
}

interface Reading extends Read<Hunk> {
  oldLeft: number;
  newLeft: number;
  reachesSignature: boolean;
}

/** No mailer wraps narrower than this. */
const NARROWEST_WRAP = 60;
const SIGNED = /^[ +\\-]/;
/** What a wrap can bring to the start of a line and make look signed: a long option, an operator. */
const SIGN_LIKE_WORD = /^(?:--[a-z]|[+-] \S)/;

type Joining = 'none' | 'unsigned' | 'sign-like';

/** A line can only be the tail of the one before if its first word would not have fitted there. */
function couldContinue(previous: string, line: string, joining: Joining): boolean {
  if (joining === 'none' || line === '' || line.startsWith('\t')) return false;
  if (SIGNED.test(line) && !(joining === 'sign-like' && SIGN_LIKE_WORD.test(line))) return false;
  const tabs = previous.split('\t').length - 1;
  return previous.length + tabs * 7 + 1 + (line.split(' ', 1)[0]?.length ?? 0) > NARROWEST_WRAP;
}

/** Whether a mailer may have wrapped `line` off the end of `previous`. */
export function isWrappedTail(previous: string, line: string): boolean {
  return couldContinue(previous, line, 'unsigned');
}

function read(lines: string[], counts: Hunk, around: Surroundings, joining: Joining): Reading {
  const hunk: Hunk = { ...counts, lines: [] };
  const damage = new Set<Damage>();
  let { oldCount: oldLeft, newCount: newLeft } = counts;
  let reachesSignature = false;
  let end = 1;
  for (; end < lines.length; end++) {
    const written = lines[end] ?? '';
    let line = written.replaceAll('\u00a0', ' ');
    if (couldContinue(lines[end - 1] ?? '', line, joining)) {
      const head = hunk.lines.pop();
      if (head === undefined) hunk.heading = `${hunk.heading.trimEnd()} ${line}`.trim();
      else hunk.lines.push(/\s$/.test(lines[end - 1] ?? '') ? head + line : `${head} ${line}`);
      damage.add('wrapped');
      continue;
    }
    const isComplete = oldLeft <= 0 && newLeft <= 0;
    reachesSignature = /^--[ -]?$/.test(line) && around.diffEnds && !/^[+-]/.test(lines[end + 1] ?? '');
    const isRest = isComplete && !line.startsWith('\\') && !around.hunkFollows;
    if (reachesSignature || isRest) break;
    if (isComplete && line === '') continue;

    if (line !== written) damage.add('nbsp');
    if (!SIGNED.test(line)) {
      if (line !== '') damage.add('whitespace');
      line = ` ${line}`;
    }
    if (line[0] === ' ' || line[0] === '-') oldLeft--;
    if (line[0] === ' ' || line[0] === '+') newLeft--;
    hunk.lines.push(line);
  }
  return { value: hunk, end, damage: [...damage], oldLeft, newLeft, reachesSignature };
}

function miscount({ oldLeft, newLeft }: Reading): number {
  return Math.abs(oldLeft) + Math.abs(newLeft);
}

/** Names what the counts show beyond the damage that is visible in the lines. */
function countDamage(reading: Reading, around: Surroundings): Damage[] {
  const { oldLeft, newLeft, damage } = reading;
  if (miscount(reading) === 0) return damage.length === 0 ? ['malformed'] : [];
  const lacksOnlyContext = oldLeft === newLeft && oldLeft > 0;
  // Where indentation was lost, blank lines were too. A mail that goes on was not cut off.
  const goesOn = !around.diffEnds || reading.reachesSignature;
  if (lacksOnlyContext && (damage.includes('whitespace') || goesOn)) return ['whitespace'];
  if (around.diffEnds && oldLeft >= 0 && newLeft >= 0) return ['truncated'];
  return damage.length === 0 ? ['malformed'] : [];
}

/**
 * People cut a hunk short and write on. Where each line so far kept its sign, one with none after a
 * blank line is neither a wrapped tail nor context.
 */
function withoutProse(lines: string[]): string[] {
  const prose = lines.findIndex((line, at) => at > 0 && line !== '' && !SIGNED.test(line));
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
export function recoverHunkLines(text: string[], counts: Hunk, around: Surroundings): Read<Hunk> {
  const lines = around.diffEnds ? withoutProse(text) : text;
  const unsigned = read(lines, counts, around, 'unsigned');
  const signLike = read(lines, counts, around, 'sign-like');
  const joined = miscount(unsigned) > 0 && miscount(signLike) === 0 ? signLike : unsigned;
  const apart = read(lines, counts, around, 'none');
  const keepsContextSpace = lines.some((line) => /^[ \u00a0]./.test(line));
  const isWrapped = miscount(joined) === 0 || (keepsContextSpace && miscount(apart) > 0);
  const reading = isWrapped ? joined : apart;
  const damage = [...new Set([...reading.damage, ...countDamage(reading, around)])];
  return { value: reading.value, end: reading.end, damage };
}
