import { changeSimilarity, countShared, normaliseTitle } from '../patch/similarity.ts';
import type { MailFacts } from './mail-facts.ts';
import { PAIRING } from './thresholds.ts';

export const MIN_PATCH_SIMILARITY = PAIRING.MIN_SCORE;

/** Scores how likely it is that one patch is a version of the other. */
export function patchSimilarity({ seriesPart: a }: MailFacts, { seriesPart: b }: MailFacts): number {
  if (!a || !b) return 0;
  const sameFiles = countShared(a.files, b.files) / (Math.max(a.files.length, b.files.length) || 1);
  return (
    (normaliseTitle(a.title) === normaliseTitle(b.title) ? PAIRING.SAME_TITLE_SCORE : 0) +
    changeSimilarity(a.sketch, b.sketch) +
    sameFiles / PAIRING.FILES_DIVISOR
  );
}

/** Gives each later patch the earlier one that it grew from, taking the likeliest pairs first. */
export function pairPatches<T extends { facts: MailFacts }>(earlier: T[], later: T[]): Map<T, T> {
  const isOnlyPair = earlier.length === 1 && later.length === 1;
  const candidates = later.flatMap((after) =>
    earlier.map((before) => ({ before, after, score: patchSimilarity(before.facts, after.facts) })),
  );
  const pairs = new Map<T, T>();
  const taken = new Set<T>();
  for (const { before, after } of candidates
    .filter(({ score }) => isOnlyPair || score >= PAIRING.MIN_SCORE)
    .sort((a, b) => b.score - a.score)) {
    if (pairs.has(after) || taken.has(before)) continue;
    pairs.set(after, before);
    taken.add(before);
  }
  return pairs;
}
