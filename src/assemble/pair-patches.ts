import { changeSimilarity, countShared, normaliseTitle } from '../patch/similarity.ts';
import type { MailFacts } from './mail-facts.ts';

const SAME_TITLE = 2;
/** The least likeness at which one patch is taken to have grown from another. */
export const MIN_PATCH_SIMILARITY = 0.15;

export function patchSimilarity({ seriesPart: a }: MailFacts, { seriesPart: b }: MailFacts): number {
  if (!a || !b) return 0;
  const sameFiles = countShared(a.files, b.files) / (Math.max(a.files.length, b.files.length) || 1);
  return (
    (normaliseTitle(a.title) === normaliseTitle(b.title) ? SAME_TITLE : 0) +
    changeSimilarity(a.sketch, b.sketch) +
    sameFiles / 10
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
    .filter(({ score }) => isOnlyPair || score >= MIN_PATCH_SIMILARITY)
    .sort((a, b) => b.score - a.score)) {
    if (pairs.has(after) || taken.has(before)) continue;
    pairs.set(after, before);
    taken.add(before);
  }
  return pairs;
}
