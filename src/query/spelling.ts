import { termsOf } from './terms.ts';

const LETTERS = 'abcdefghijklmnopqrstuvwxyz'.split('');
/** A shorter word is one edit away from too many others, and a longer one has too many edits to look up. */
const CORRECTABLE = /^[a-z][a-z\d_]{3,39}$/i;

/** The words that are one edit away, by their terms. Neither database can list its terms, so each is looked up. */
export function spellingsOf(typed: string): Map<string, string> {
  const word = typed.toLowerCase();
  const spellings = new Map<string, string>();
  if (!CORRECTABLE.test(word)) return spellings;
  const splits = Array.from(
    { length: word.length + 1 },
    (_, at) => [word.slice(0, at), word.slice(at)] as const,
  );
  // Of several edits that give one term, the likeliest to be a word comes first.
  const edits = [
    ...splits.map(([head, tail]) => head + tail.charAt(1) + tail.charAt(0) + tail.slice(2)),
    ...splits.map(([head, tail]) => head + tail.slice(1)),
    ...splits.flatMap(([head, tail]) => LETTERS.map((letter) => head + letter + tail)),
    ...splits.flatMap(([head, tail]) => LETTERS.map((letter) => head + letter + tail.slice(1))),
  ];
  for (const edit of edits) {
    const [term] = termsOf(edit);
    if (term && !spellings.has(term)) spellings.set(term, edit);
  }
  return spellings;
}
