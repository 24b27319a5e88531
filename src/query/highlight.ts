import { termsOf } from './terms.ts';
import type { Phrase } from './tree.ts';
import { foldAccents } from './words.ts';

export interface Span {
  start: number;
  end: number;
}

/** Plain text with the spans to highlight, so that no client has to trust markup. */
export interface Snippet {
  text: string;
  highlights: Span[];
}

/** Finds what a query matches in a text without accents, in order. */
export type Finder = (folded: string) => Span[];

const LETTER = '[\\w\\u0080-\\uffff]';
const IS_LETTER = new RegExp(LETTER);
const GAP = '[^\\w\\u0080-\\uffff]+';

function spansOf(text: string, pattern: RegExp): Span[] {
  const spans: Span[] = [];
  for (let found; (found = pattern.exec(text));) spans.push({ start: found.index, end: pattern.lastIndex });
  return spans;
}

/** No word or term has a character that a pattern would have to escape. */
export function phraseFinder(phrases: Phrase[]): Finder {
  if (phrases.length === 0) return () => [];
  const each = phrases.map(({ words, prefix }) => words.join(GAP) + (prefix ? `${LETTER}*` : ''));
  const pattern = new RegExp(`(?<!${LETTER})(?:${each.join('|')})(?!${LETTER})`, 'gi');
  return (text) => spansOf(text, pattern);
}

/** Finds the words that have one of these terms. Only those that hold a term's first letters are stemmed. */
export function termFinder(terms: string[]): Finder {
  if (terms.length === 0) return () => [];
  const starts = terms.map((term) =>
    term
      .replace(/(?<=..)[ei]$|(?<=^[a-z]+)xx$/, '')
      .slice(0, 5)
      .replaceAll('_', '\\.'),
  );
  const pattern = new RegExp(`(?:${starts.join('|')})${LETTER}*(?:\\+\\+|(?<=\\d)(?:\\.\\d+)+)?`, 'gi');
  return (text) =>
    spansOf(text, pattern).filter((span) => {
      while (IS_LETTER.test(text.charAt(span.start - 1))) span.start--;
      return termsOf(text.slice(span.start, span.end)).some((term) => terms.includes(term));
    });
}

export function highlight(text: string, find: Finder): Snippet {
  if (Buffer.byteLength(text) === text.length) return { text, highlights: find(text) };
  // Where the character behind each folded one starts.
  const offsets: number[] = [];
  let [folded, at] = ['', 0];
  for (const character of text) {
    folded += character < '\x80' ? character : foldAccents(character);
    while (offsets.length < folded.length) offsets.push(at);
    at += character.length;
  }
  const endOf = (end: number) => {
    let next = end;
    while (offsets[next] === offsets[end - 1]) next++;
    return offsets[next] ?? text.length;
  };
  return {
    text,
    highlights: find(folded).map(({ start, end }) => ({ start: offsets[start] ?? 0, end: endOf(end) })),
  };
}
