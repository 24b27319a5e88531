import { termsOf } from './terms.ts';

const LETTERS = 'abcdefghijklmnopqrstuvwxyz'.split('');

/** A shorter word is one edit away from too many others, and a longer one has too many edits to look up. */
export const isCorrectable = (word: string) => /^[a-z][a-z\d_]{2,38}[a-z]$/.test(word);

/**
 * The words that are one edit away, by their terms. Neither database can list its terms, so each is looked up.
 * A word that some mail has is likelier right, and so gets only the slips of a finger: swapped and doubled letters.
 */
export function spellingsOf(word: string, isKnown: boolean): Map<string, string[]> {
  const splits = Array.from(
    { length: word.length + 1 },
    (_, at) => [word.slice(0, at), word.slice(at)] as const,
  );
  const slips = splits
    .slice(1, -1)
    .flatMap(([head, tail]) => [
      head + tail.charAt(1) + tail.charAt(0) + tail.slice(2),
      head + (head.endsWith(tail.charAt(0)) ? tail.slice(1) : tail.charAt(0) + tail),
    ]);
  const others = splits.flatMap(([head, tail]) =>
    isKnown
      ? []
      : [
          head + tail.slice(1),
          ...LETTERS.flatMap((letter) => [head + letter + tail, head + letter + tail.slice(1)]),
        ],
  );
  const spellings = new Map<string, string[]>();
  for (const edit of new Set([...slips, ...others])) {
    const [term] = termsOf(edit);
    if (term && edit !== word) spellings.set(term, [...(spellings.get(term) ?? []), edit]);
  }
  return spellings;
}
