// How much each term counts in one mail. It is BM25F with fixed average lengths, so it depends on the mail alone.
import { TermWeights } from './term-weights.ts';

/** What the ranked search reads of a mail. Quotes are no part of it. */
export interface RankedText {
  title: string;
  sender: string;
  prose: string;
  /** The paths and function names of its diffs, and the names of its attachments. */
  places: string;
  /** The identifiers in its changed lines. */
  code: string;
  isReply: boolean;
  /** Whether a program sent it, or it only repeats a patch, as a backport does. */
  isSecondary: boolean;
}

/** A field that is longer than its usual number of words counts for less, by the share `lengthShare`. */
const FIELDS = {
  title: { weight: 4, usualWords: 8, lengthShare: 0.5 },
  sender: { weight: 1, usualWords: 1, lengthShare: 0 },
  prose: { weight: 1, usualWords: 60, lengthShare: 0.6 },
  places: { weight: 1, usualWords: 15, lengthShare: 0.6 },
  code: { weight: 0.5, usualWords: 20, lengthShare: 0.6 },
};
/** A reply only repeats its title. */
const REPLY_TITLE_SHARE = 0.25;
const SECONDARY_SHARE = 0.7;
const PART_SHARE = 0.7;
/** A term of this weight is worth half of what any can be. */
const HALF_WORTH = 1.2;

/** What a term is worth at each level of the index. They are part of the stored format. */
export const WORTHS = [0.8, 0.62, 0.45, 0.3, 0.15];

function levelOf(worth: number): number {
  let level = 0;
  while (worth < ((WORTHS[level] ?? 0) + (WORTHS[level + 1] ?? -1)) / 2) level++;
  return level;
}

const FIELD_NAMES = Object.keys(FIELDS) as (keyof typeof FIELDS)[];
let weights: TermWeights | undefined;

/** The terms of a mail at each level, best first. */
export function termsByLevel(text: RankedText): string[][] {
  weights ??= new TermWeights();
  for (const name of FIELD_NAMES) {
    const { weight, usualWords, lengthShare } = FIELDS[name];
    const share = name === 'title' && text.isReply ? REPLY_TITLE_SHARE : 1;
    const weightOf = (words: number) =>
      (share * weight) / (1 - lengthShare + (lengthShare * words) / usualWords);
    weights.add(text[name], weightOf, PART_SHARE);
  }
  const levels = WORTHS.map((): string[] => []);
  const share = text.isSecondary ? SECONDARY_SHARE : 1;
  weights.take((term, weight) => levels[levelOf((share * weight) / (weight + HALF_WORTH))]?.push(term));
  return levels;
}
