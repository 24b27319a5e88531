import { isTied } from '../../assemble/ties.ts';
import type { JudgedReviewRow } from '../../store/index/reviews.ts';

type ReviewsByPatch = Map<number, JudgedReviewRow[]>;

/** A claim is news only once it is tied. */
const isNews = ({ claimant, confirmation }: JudgedReviewRow) => claimant === null || isTied(confirmation);

/** A report of a review must not hide the reviewer's own word when that follows. */
const keyOf = ({ role, email, name, sender_match, has_unclear_scope }: JudgedReviewRow) =>
  `${role} ${email ?? name} ${sender_match === 'none'} ${has_unclear_scope}`;

export function findAddedReviews(before: ReviewsByPatch, after: ReviewsByPatch): JudgedReviewRow[] {
  return [...after].flatMap(([id, rows]) => {
    const known = new Set(before.get(id)?.filter(isNews).map(keyOf));
    return rows.filter((row) => isNews(row) && !known.has(keyOf(row)) && known.add(keyOf(row)));
  });
}
