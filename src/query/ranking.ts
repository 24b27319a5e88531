// Scores mails and discussions from the postings of a query's terms.
import { quickselect } from 'd3-array';
import { WORTHS } from './levels.ts';

/** A posting says that a mail has a term at a level. It is one small number, since a search reads thousands. */
export const POSTINGS_PER_ID = 8;
export const toPosting = (id: number, level: number) => id * POSTINGS_PER_ID + level;
export const mailOf = (posting: number) => Math.floor(posting / POSTINGS_PER_ID);
const levelOf = (posting: number) => posting % POSTINGS_PER_ID;

export interface WeightedPostings {
  postings: number[];
  weight: number;
}

export interface ScoredMail {
  id: number;
  score: number;
  /** What each term adds to the score. */
  points: number[];
}

/** The rest of a discussion's score is for the terms that any of its mails has. */
const BEST_MAIL_SHARE = 0.75;

const NEARLY_AS_WELL = 0.9;

/** BM25's weight for a term that this many of all mails have. */
export function rarityOf(mails: number, all: number): number {
  return Math.log(1 + (Math.max(0, all - mails) + 0.5) / (mails + 0.5));
}

/** Estimates how many mails have a term from its best postings, as if each level held as many. */
export function estimateMails(postings: number[], first: number, last: number): number {
  const end = postings.at(-1) ?? 0;
  const shareOfLevel = (last - mailOf(end) + 1) / (last - first + 1);
  return (postings.length * WORTHS.length) / (levelOf(end) + shareOfLevel);
}

/** The score that at least `limit` of these slots have. */
function leastOfBest(scores: Float32Array, slots: number[], limit: number): number {
  if (slots.length <= limit) return 0;
  const values = new Float32Array(slots.length);
  for (let at = 0; at < slots.length; at++) values[at] = scores[slots[at]!]!;
  return quickselect(values, slots.length - limit)[slots.length - limit]!;
}

/** The best mails, and among equals those stored last. All ids lie from `first` to `last`. */
export function findBestMails(terms: WeightedPostings[], first: number, last: number, limit: number) {
  // A map of this many numbers would take longer than the search.
  const scores = new Float32Array(Math.max(0, last - first + 1));
  const scored: number[] = [];
  for (const { postings, weight } of terms)
    for (const posting of postings) {
      const slot = mailOf(posting) - first;
      if (scores[slot] === 0) scored.push(slot);
      scores[slot]! += weight * WORTHS[levelOf(posting)]!;
    }
  const least = leastOfBest(scores, scored, limit);
  const mails = scored
    .filter((slot) => scores[slot]! >= least)
    .sort((a, b) => scores[b]! - scores[a]! || b - a)
    .slice(0, limit)
    .map((slot): ScoredMail => ({ id: slot + first, score: scores[slot]!, points: terms.map(() => 0) }));

  // From here on a negative score says where a mail is among the best.
  mails.forEach(({ id }, at) => (scores[id - first] = -1 - at));
  terms.forEach(({ postings, weight }, term) => {
    for (const posting of postings) {
      const place = scores[mailOf(posting) - first]!;
      if (place < 0) mails[-1 - place]!.points[term] = weight * WORTHS[levelOf(posting)]!;
    }
  });
  return { mails, hasMore: scored.length > limit };
}

/** Scores a discussion by its mails, best first. More mails add nothing unless they have other terms. */
export function scoreDiscussion(mails: ScoredMail[]): number {
  const best = [...(mails[0]?.points ?? [])];
  for (const { points } of mails)
    points.forEach((each, term) => (best[term] = Math.max(best[term] ?? 0, each)));
  const covered = best.reduce((sum, each) => sum + each, 0);
  return BEST_MAIL_SHARE * (mails[0]?.score ?? 0) + (1 - BEST_MAIL_SHARE) * covered;
}

/** Puts the mail first that stands for a discussion: the newest that matches nearly as well as any, since revisions repeat. */
export function byPreference<Mail extends ScoredMail & { date: number }>(mails: Mail[]): Mail[] {
  const enough = NEARLY_AS_WELL * (mails[0]?.score ?? 0);
  const nearlyBest = mails.filter(({ score }) => score >= enough).sort((a, b) => b.date - a.date);
  return nearlyBest.concat(mails.slice(nearlyBest.length));
}
