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

/** Where a character that is not ASCII stands in a text, and where its folded form stands in the folded text. */
interface Fold extends Span {
  folded: Span;
}

/** Takes spans of the folded text, in order, back to the text. One that ends within a character takes all of it. */
function unfold(spans: Span[], folds: Fold[]): Span[] {
  let at = -1;
  function place(offset: number, side: keyof Span): number {
    const inner = side === 'start' ? offset : offset - 1;
    while ((folds[at + 1]?.folded.start ?? Infinity) <= inner) at++;
    const fold = folds[at];
    if (!fold) return offset;
    return inner < fold.folded.end ? fold[side] : offset - fold.folded.end + fold.end;
  }
  return spans.map(({ start, end }) => ({ start: place(start, 'start'), end: place(end, 'end') }));
}

export function highlight(text: string, find: Finder): Snippet {
  if (Buffer.byteLength(text) === text.length) return { text, highlights: find(text) };
  const folds: Fold[] = [];
  let growth = 0;
  const folded = text.replace(/\P{M}\p{M}+|[^\0-\x7f]/gu, (character, start: number) => {
    const [plain, from] = [foldAccents(character), start + growth];
    folds.push({ start, end: start + character.length, folded: { start: from, end: from + plain.length } });
    growth += plain.length - character.length;
    return plain;
  });
  return { text, highlights: unfold(find(folded), folds) };
}
