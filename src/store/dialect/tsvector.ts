// PostgreSQL's own parser splits words differently from SQLite's, so vectors and queries are written here.
import { TEXT_FIELDS, type SearchText, type TextTerm } from '../../query/tree.ts';
import { wordsOf } from '../../query/words.ts';

// Past these limits a tsvector silently drops positions or is refused, so a larger mail gets several vectors.
const MAX_POSITION = 16_000;
const MAX_REPEATS = 255;
const MAX_CHARACTERS = 200_000;
const MAX_WORD_LENGTH = 500;
/** The next vector repeats this many words, so that a phrase of up to as many is whole in one. */
const OVERLAP = 100;

function shortened(word: string): string {
  return word.length > MAX_WORD_LENGTH ? word.slice(0, MAX_WORD_LENGTH) : word;
}

/** A letter in front names the field. */
function lexeme(field: number, word: string): string {
  return String.fromCharCode(0x41 + field) + shortened(word);
}

export function toVectors(text: SearchText): string[] {
  const vectors: string[] = [];
  // Joined once: a string built by `+=` keeps each of its pieces alive, which the collector pays for.
  let entries: string[] = [];
  let [position, characters] = [0, 0];
  for (const [field, content] of text.entries()) {
    const words = wordsOf(content);
    for (let at = 0; at < words.length;) {
      const places = new Map<string, number[]>();
      let isFull = false;
      const first = at;
      for (; at < words.length && !isFull; at++) {
        const word = shortened(words[at] ?? '');
        const known = places.get(word);
        if (!known) characters += word.length + 1;
        const repeats = known ? known.push(++position) : places.set(word, [++position]) && 1;
        isFull = repeats >= MAX_REPEATS || position >= MAX_POSITION || characters >= MAX_CHARACTERS;
      }
      places.forEach((positions, word) =>
        entries.push(`'${lexeme(field, word)}':${positions.length > 1 ? positions.join() : positions[0]}`),
      );
      if (!isFull) break;
      vectors.push(entries.join(' '));
      [entries, position, characters] = [[], 0, 0];
      if (at < words.length) at = Math.max(first, at - OVERLAP);
    }
  }
  return entries.length === 0 ? vectors : [...vectors, entries.join(' ')];
}

export function toTsQuery({ fields, words, prefix }: TextTerm): string {
  const quoted = (field: number, word: string) => `'${lexeme(field, word).replace(/['\\]/g, '$&$&')}'`;
  const phraseIn = (field: number) =>
    words.map((word) => quoted(field, word)).join(' <-> ') + (prefix ? ':*' : '');
  return fields.map((field) => `(${phraseIn(TEXT_FIELDS.indexOf(field))})`).join(' | ');
}

/** A mail's terms get a vector of their own, in which a digit in front names the level. No term needs escaping. */
export function toRankedVector(levels: string[][]): string {
  return levels.flatMap((terms, level) => terms.map((term) => `'${level}${term}'`)).join(' ');
}
