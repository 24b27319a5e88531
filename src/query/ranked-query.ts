// Reads a query for the ranked search: its plain words are wishes, and all else must hold.
import { greatest } from 'd3-array';
import { ANY_TEXT_FIELDS, FIELDS } from './fields.ts';
import { isValidQuery, parseTokens, tokensWithinLimits } from './parse.ts';
import { withSeriesTerms } from './series-terms.ts';
import { isNumber, isStopWord, spelledWordsOf, termsOf, wholeTermOf } from './terms.ts';
import { tokenise, type Token } from './tokens.ts';
import { allOf, partsOf, type Query, type TextTerm } from './tree.ts';
import { wordsOf } from './words.ts';

interface Wanted {
  weight: number;
  /** How the exact index finds it, if it was typed as such. */
  exact?: TextTerm;
}

export interface WantedTerm extends Wanted {
  term: string;
}

export interface RankedQuery {
  terms: WantedTerm[];
  /** What only the exact index can find: quoted phrases, word starts, hashes, and stop words if there are no others. */
  phrases: Wanted[];
  /** The longest run of plain words. A mail that has it as it stands is likely the one that it was copied from. */
  wording: TextTerm | null;
  hasPlainWords: boolean;
  /** Words that no mail of a discussion may have. */
  unwanted: Query[];
  /** What one mail of a discussion must match. */
  strict: Query;
}

/** Each term costs a lookup, and the start of a pasted log says what it is about. */
const MAX_WORDS = 32;
const NUMBER_WEIGHT = 0.8;
const PARTS_WEIGHT = 0.8;
const JOINED_WEIGHT = 0.4;
const MAX_JOINED_WORDS = 4;
const WORDING = { MIN_WORDS: 3, MAX_WORDS: 8 };
/** What differs each time that an error is printed: a time stamp, a line number, an offset, an address or a process. */
const NOISE = /\d+\.\d+\]|(?<=\.\w{1,4})(?::\d+)+|[+/]0x[\da-f]+|\b0x[\da-f]{8,}|\b(?:cpu|pid|line):? \d+/gi;

/** The texts of a term that is made of plain words alone, or null for any other. */
function plainTextsOf(query: Query): string[] | null {
  if (query.type === 'text') return query.plain === undefined ? null : [query.plain];
  if (query.type !== 'and' && query.type !== 'or') return null;
  const parts = query.parts.map(plainTextsOf);
  return parts.every((part) => part !== null) ? parts.flat() : null;
}

export const toTextTerm = (word: string): TextTerm => ({
  type: 'text',
  fields: ANY_TEXT_FIELDS,
  words: wordsOf(word),
  prefix: false,
});

/** The first `plain` of the words were typed outside quotes. */
function wantedTermsOf(words: string[], plain: number): WantedTerm[] {
  const wanted = new Map<string, WantedTerm>();
  const want = (each: WantedTerm) =>
    each.weight > (wanted.get(each.term)?.weight ?? 0) && wanted.set(each.term, each);
  for (const [at, word] of words.entries()) {
    const [term, ...parts] = termsOf(word);
    // The exact index would take C++ for C.
    const exact = at < plain && !word.endsWith('+') ? toTextTerm(word) : undefined;
    if (term) want({ term, exact, weight: isNumber(word) ? NUMBER_WEIGHT : 1 });
    for (const part of parts) want({ term: part, weight: PARTS_WEIGHT / Math.sqrt(parts.length) });
  }
  words.forEach((word, start) => {
    for (let end = start + 2; end <= Math.min(words.length, start + MAX_JOINED_WORDS); end++) {
      const run = words.slice(start, end);
      if (termsOf(word).length > 0 && termsOf(run.at(-1) ?? '').length > 0)
        want({ term: wholeTermOf(run.join('')), weight: JOINED_WEIGHT });
    }
  });
  return [...wanted.values()];
}

const isAnyText = (query: Query): query is TextTerm =>
  query.type === 'text' && query.fields === ANY_TEXT_FIELDS;

/** Punctuation and numbers end a run, since an error's fixed words stand between them. */
function wordingOf(plain: string): TextTerm | null {
  const runs = plain.split(/[:;,=()[\]"“”?]|(?<!\S)\d\S*/).map(wordsOf);
  const words = greatest(runs, ({ length }) => length)?.slice(0, WORDING.MAX_WORDS) ?? [];
  return words.length >= WORDING.MIN_WORDS
    ? { type: 'text', fields: ['subject', 'body'], words, prefix: false }
    : null;
}

/** Throws a `QueryError` only for a limit or a field's value, since any pasted text is a query. */
export function parseRankedQuery(text: string, now: number): RankedQuery {
  const query = parseTokens(tokensWithinLimits(text, true), now);
  const parts = partsOf(query, 'and');
  const others = parts.filter((part) => plainTextsOf(part) === null);
  const strict = withSeriesTerms(allOf(...others));
  const plain = parts.flatMap((part) => plainTextsOf(part) ?? []).join(' ');
  const signal = spelledWordsOf(plain.replace(NOISE, ' '));
  const words = (signal.length > 0 ? signal : spelledWordsOf(plain)).slice(0, MAX_WORDS);
  const quoted = others.filter(isAnyText);
  const terms = wantedTermsOf(
    [...words, ...quoted.flatMap((phrase) => phrase.words)].slice(0, MAX_WORDS),
    words.length,
  );
  const unranked = words.filter(
    (word) => termsOf(word).length === 0 && (terms.length === 0 || !isStopWord(word)),
  );
  const phrases = [...quoted, ...[...new Set(unranked)].map(toTextTerm)].map((exact) => ({
    exact,
    weight: 1,
  }));
  const unwanted = others.flatMap((part) => (part.type === 'not' && isAnyText(part.part) ? part.part : []));
  return { terms, phrases, wording: wordingOf(plain), hasPlainWords: words.length > 0, unwanted, strict };
}

/** Whether a query has anything to rank by. Otherwise it lists the latest discussions. */
export const isRanked = ({ terms, phrases }: RankedQuery) => terms.length + phrases.length > 0;

const isOperator = ({ type }: Token) => type === 'AND' || type === 'OR' || type === 'NOT';

/** Whether a query has plain words and no operator, so that its writer is unlikely to want an exact search. */
export function isPlainQuery(text: string, now: number): boolean {
  return !tokensWithinLimits(text, true).some(isOperator) && parseRankedQuery(text, now).hasPlainWords;
}

/** The plain words that start with a minus sign. */
export function flagsOf(text: string): Token[] {
  return tokenise(text, true).filter((token) => token.isPlain && /^-[\p{L}\p{N}_]/u.test(token.text));
}

/** The exact search for what a ranked query says. What that would take for syntax is quoted or left out. */
export function toExactQuery(text: string): string {
  const tokens = tokenise(text, true);
  const isSyntax = ({ isPlain, text: word }: Token) =>
    isPlain &&
    (/^-\S|^(?:AND|OR|NOT)$/.test(word) ||
      FIELDS.has(/^([a-z-]+):[^\s)]/i.exec(word)?.[1]?.toLowerCase() ?? ''));
  if (!tokens.some(isSyntax) && isValidQuery(text)) return text;
  const written = tokens.map((token) => {
    const typed = text.slice(token.position, token.end);
    if (token.type === 'field' || token.type === '-') return typed;
    const needsQuotes = token.isPlain !== undefined && (isSyntax(token) || /[()"“”]/.test(typed));
    return needsQuotes ? `"${typed.replace(/["“”]/g, ' ')}" ` : `${typed} `;
  });
  return written.join('').trim();
}
