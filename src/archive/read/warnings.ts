// The warnings that depend on other mail. Those that one mail gives by itself come from parsing it.
import { MAX_REVIEWS } from '../../assemble/thresholds.ts';
import type { Warning } from '../../mail/warning.ts';
import { WHY_SUSPECT } from '../phrases/authenticity.ts';
import type { MailStatus, ReviewRecord } from './mail-status.ts';

function reviewWarning({ key, value, source, senderMatch, confirmation }: ReviewRecord): Warning[] {
  const trailer = `"${key}: ${value}" in <${source}>`;
  if (confirmation === 'unconfirmed' || confirmation === 'rejected') {
    const message = `${trailer} has the name of its sender, but not the address; it is ${confirmation}, and left out`;
    return [{ code: 'review-by-name', message }];
  }
  if (senderMatch === 'none')
    return [{ code: 'review-by-other', message: `${trailer} was given in someone else's name` }];
  return [];
}

export function limitWarnings(reviewsOverLimit: number | undefined): Warning[] {
  if (!reviewsOverLimit) return [];
  const message = `${reviewsOverLimit} review trailers are over the limit of ${MAX_REVIEWS.IN_ONE_MAIL} for one mail, and do not count`;
  return [{ code: 'too-many-reviews', message }];
}

export function statusWarnings({
  reviews,
  conflicts,
  authenticity,
}: Pick<MailStatus, 'reviews' | 'conflicts' | 'authenticity'>): Warning[] {
  const conflict = { code: 'conflict', message: 'another mail has this Message-ID and different content' };
  const suspect = authenticity.result === 'suspect' ? [{ code: 'suspect', message: WHY_SUSPECT }] : [];
  return [...suspect, ...(conflicts > 0 ? [conflict] : []), ...reviews.flatMap(reviewWarning)];
}

/** Leaves out repeats, such as the warning that a review of a cover gives for each patch. */
export function distinctWarnings(warnings: Warning[]): Warning[] {
  return [...new Map(warnings.map((warning) => [warning.message, warning])).values()];
}
