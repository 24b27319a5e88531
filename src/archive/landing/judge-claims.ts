import type { Claim } from '../../assemble/ties.ts';
import type { JudgedReviewRow } from '../../store/index/reviews.ts';
import { updateTies } from '../people/ties.ts';
import type { Change } from '../settle/changes.ts';
import type { Transaction } from '../transaction.ts';

export const toReviewChanges = (reviews: JudgedReviewRow[]) =>
  reviews.map((review): Change => ({ type: 'reviewed', review }));

/** Judges reviewers' claims to a second address again, after a landing or a maintainer's word. */
export async function judgeClaims(tx: Transaction, claims: Claim[]): Promise<void> {
  const { reviews, series } = await updateTies(tx.db, claims);
  tx.report(toReviewChanges(reviews));
  tx.marks().addSeries(series);
}
