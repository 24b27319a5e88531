import { changeSimilarity, countShared, plainTitle } from '../patch/similarity.ts';
import type { Post } from './mail-facts.ts';

const SAME_TITLE = 2;
/** The least likeness at which one patch is taken to have grown from another. */
export const SAME_PATCH = 0.15;

export function likeness({ proposal: a }: Post, { proposal: b }: Post): number {
  if (!a || !b) return 0;
  const sameFiles = countShared(a.files, b.files) / (Math.max(a.files.length, b.files.length) || 1);
  return (
    (plainTitle(a.title) === plainTitle(b.title) ? SAME_TITLE : 0) +
    changeSimilarity(a.sketch, b.sketch) +
    sameFiles / 10
  );
}

/** Gives each later patch the earlier one that it grew from, taking the likeliest pairs first. */
export function pairUp<T extends { post: Post }>(earlier: T[], later: T[]): Map<T, T> {
  const isOnlyPair = earlier.length === 1 && later.length === 1;
  const candidates = later.flatMap((after) =>
    earlier.map((before) => ({ before, after, score: likeness(before.post, after.post) })),
  );
  const pairs = new Map<T, T>();
  const taken = new Set<T>();
  for (const { before, after } of candidates
    .filter(({ score }) => isOnlyPair || score >= SAME_PATCH)
    .sort((a, b) => b.score - a.score)) {
    if (pairs.has(after) || taken.has(before)) continue;
    pairs.set(after, before);
    taken.add(before);
  }
  return pairs;
}
