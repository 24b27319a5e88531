import { isDeepStrictEqual } from 'node:util';
import type { Placement } from '../../assemble/assemble.ts';
import { claimsOf } from '../../assemble/reviews.ts';
import { arrivalOf } from '../../assemble/ties.ts';
import { loadReviews, replaceReviews } from '../../store/index/reviews.ts';
import { loadClaimsNear } from '../../store/index/ties.ts';
import { bit, type Database, type ReviewRow } from '../../store/schema.ts';
import { findAddedReviews } from '../people/added-reviews.ts';
import { loadClocks, updateTies, type TieChanges } from '../people/ties.ts';
import { toCreditRow } from '../parse/extract.ts';

/** Saves the reviews of each patch and cover, and updates the ties that they bear on. */
export async function saveReviews(
  db: Database,
  placements: Placement[],
  mayHaveLostMail: boolean,
): Promise<TieChanges> {
  const reviewable = placements.filter(({ mail }) => mail.seriesPart);
  const stored = await loadReviews(
    db,
    reviewable.map(({ mail }) => mail.id),
  );
  const clocksOf = await loadClocks(
    db,
    reviewable.flatMap(({ reviews }) => reviews.flatMap(({ claim, source }) => (claim ? source : []))),
  );
  const changed = new Map<number, ReviewRow[]>();
  for (const { mail, reviews } of reviewable) {
    const rows = reviews.map((review, rank) => ({
      ...toCreditRow(mail.id, review.key, review),
      rank,
      value: review.value,
      source: review.source.id,
      from_sender: bit(review.fromSender),
      sender_match: review.senderMatch,
      has_unclear_scope: bit(review.scope === 'unclear'),
      claimant: review.claim?.claimant ?? null,
      claimed: review.claim?.claimed ?? null,
      arrived: review.claim ? arrivalOf(clocksOf(review.source.id)) : null,
    }));
    const former = stored.get(mail.id) ?? [];
    const isSame = (row: ReviewRow, at: number) =>
      isDeepStrictEqual({ ...former[at] }, { ...former[at], ...row });
    if (rows.length !== former.length || !rows.every(isSame)) changed.set(mail.id, rows);
  }
  await replaceReviews(db, changed);
  const added = findAddedReviews(stored, await loadReviews(db, [...changed.keys()]));

  const ties = await updateTies(db, [
    ...[...changed.keys()]
      .flatMap((id) => stored.get(id) ?? [])
      .flatMap(({ claimant, claimed }) => (claimant && claimed ? { claimant, claimed } : [])),
    ...(await loadClaimsNear(db, changed.keys())),
    // The rows of a patch that is gone were dropped with it, so only its replies still tell what they claimed.
    ...(mayHaveLostMail ? placements.flatMap(({ mail }) => claimsOf(mail)) : []),
  ]);
  return { reviews: [...added, ...ties.reviews], series: ties.series };
}
