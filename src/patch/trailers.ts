import { memoize } from '../mail/memoize.ts';
import { parseTypedPerson, type Person } from '../mail/person.ts';

export interface Trailer extends Person {
  key: string;
  value: string;
}

const TRAILER =
  /^([ \t\u00a0]{0,8})([a-z][a-z-]{0,40}(?:(?: and | ?[&+/] ?)[a-z-]{1,20}){0,3}-by|signed[ -]off[ -]by|cc|fixes|link|closes|supersedes|change-id|message-id) ?:[ \t\u00a0]*(\S.*)/i;
/** The second line of a wrapped trailer has the address, after at most one word of the name. */
const WRAPPED_TAIL = /^\s*(?:\p{Lu}[\p{L}.'-]* )?<[^<>]+>\s*$/u;
const JOINER = /[ -]?[&+/][ -]?/g;
/** Any other word may take back what the name says, as in "Reviewed-and-not-tested-by". */
const ROLE =
  /^(?:review|ack|test|nac?k|report|bisect|debugg|analy[sz]|diagnos|suggest|request|fix|verifi|approv)ed$/;
const REVIEW_KEYS = new Set(['Reviewed-by', 'Acked-by', 'Tested-by', 'Nacked-by']);
const SPELLINGS = new Map([
  ['change-id', 'Change-Id'],
  ['message-id', 'Message-Id'],
  ['ack-by', 'Acked-by'],
  ['naked-by', 'Nacked-by'],
  ['nak-by', 'Nacked-by'],
  ['nack-by', 'Nacked-by'],
]);

const SIGN_OFF = 'Signed-off-by';

const canonicalKey = memoize((written): string => {
  const key = written.toLowerCase().replace(JOINER, '-and-').replaceAll(' ', '-');
  return SPELLINGS.get(key) ?? key.charAt(0).toUpperCase() + key.slice(1);
});

/** Gives the trailers that one such as "Reviewed-and-tested-by" stands for. Any other stands for itself. */
export function splitCombined<T extends { key: string }>(trailer: T): T[] {
  if (!trailer.key.includes('-and-')) return [trailer];
  const words = new Set(
    trailer.key
      .toLowerCase()
      .split('-')
      .filter((word) => word !== 'and' && word !== 'by'),
  );
  if (![...words].every((word) => ROLE.test(word))) return [trailer];
  return [...words].map((word) => ({ ...trailer, key: canonicalKey(`${word}-by`) }));
}

/** Whether a trailer is Reviewed-by, Acked-by, Tested-by or Nacked-by, alone or combined. */
export function isReview(trailer: { key: string }): boolean {
  return splitCombined(trailer).some(({ key }) => REVIEW_KEYS.has(key));
}

export function isSignOff({ key }: { key: string }): boolean {
  return key === SIGN_OFF;
}

/** Mailers wrap a long trailer before or inside its name, and a Fixes line inside its title. */
function continuesOn(key: string, value: string, next: string): boolean {
  if (key === 'Fixes') return value.includes('("') && !value.includes('")') && next.includes('")');
  return key.endsWith('-by') && !/[<@]/.test(value) && WRAPPED_TAIL.test(next);
}

/**
 * Finds trailers on any line, since people put them amid prose. Lines indented by more than
 * `maxIndent` are a pasted commit, whose trailers belong to that commit.
 */
export function parseTrailers(lines: string[], maxIndent = 0): Trailer[] {
  const trailers: Trailer[] = [];
  lines.forEach((line, at) => {
    if (!line.includes(':')) return;
    const [, indent = '', writtenKey, written = ''] = TRAILER.exec(line) ?? [];
    if (writtenKey === undefined || indent.length > maxIndent) return;
    const key = canonicalKey(writtenKey);
    // Other words with a space or a sign between them are prose.
    if (key.includes('-and-') && /[ &+/]/.test(writtenKey) && splitCombined({ key }).length === 1) return;
    const next = lines[at + 1] ?? '';
    const value = continuesOn(key, written, next) ? `${written.trim()} ${next.trim()}` : written.trim();
    // "cc: error: ..." is a compiler's message, not a Cc trailer.
    if (writtenKey === 'cc' && /^(?:fatal )?(?:error|warning):/.test(value)) return;
    const namesPerson = key === 'Cc' || key.endsWith('-by');
    const { name, email } = namesPerson ? parseTypedPerson(value) : { name: null, email: null };
    trailers.push({ key, value, name, email });
  });
  return trailers;
}
