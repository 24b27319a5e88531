// Indexing a mail cannot be interrupted, and with SQLite it holds up every request, so its text is bounded.
import type { SearchText } from '../../query/tree.ts';
import { wordsOf } from '../../query/words.ts';

const TEXT_LIMITS = {
  /** A batch of ordinary mail has about this much text. */
  characters: 4_000_000,
  /** A new word costs an index far more than one that it has seen. */
  differentWords: 150_000,
  /** The text is measured in pieces of this size, to save memory. */
  pieceCharacters: 50_000,
};
/** A shorter text is not worth counting, since new words soon need this many characters each. */
const MIN_WORD_CHARACTERS = 4;

/** Cuts a text between words. */
function* piecesOf(text: string, size: number): Generator<string> {
  const betweenWords = /[^\w\u0080-\uffff]/g;
  for (let at = 0; at < text.length;) {
    betweenWords.lastIndex = at + size;
    const end = betweenWords.exec(text)?.index ?? text.length;
    yield text.slice(at, end);
    at = end;
  }
}

/** Past the limit of characters only new words are kept, and past the limit of words nothing is. */
export function withinTextLimits(text: SearchText, limits = TEXT_LIMITS): SearchText {
  const total = text.reduce((sum, { length }) => sum + length, 0);
  if (total <= Math.min(limits.characters, limits.differentWords * MIN_WORD_CHARACTERS)) return text;
  let { characters, differentWords } = limits;
  function shorten(field: string): string {
    const seen = new Set<string>();
    let kept = '';
    for (const piece of piecesOf(field, limits.pieceCharacters)) {
      if (differentWords <= 0) break;
      const newWords = wordsOf(piece).filter((word) => !seen.has(word) && seen.add(word));
      differentWords -= newWords.length;
      characters -= piece.length;
      kept += characters >= 0 ? piece : newWords.map((word) => ` ${word}`).join('');
    }
    return kept;
  }
  const shortened = [...text];
  // The short fields go first, so that a long one does not crowd them out.
  for (const [at, field] of [...text.entries()].sort(([, a], [, b]) => a.length - b.length))
    shortened[at] = shorten(field);
  return shortened;
}
