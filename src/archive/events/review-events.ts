import { loadRows } from '../../store/index/messages.ts';
import type { JudgedReviewRow } from '../../store/index/reviews.ts';
import type { Database } from '../../store/schema.ts';
import { toReviewRecord } from '../read/mail-status.ts';
import type { NewEvent } from './event-log.ts';

export async function toReviewEvents(db: Database, reviews: JudgedReviewRow[]): Promise<NewEvent[]> {
  const ids = reviews.flatMap(({ message, source }) => [message, source]);
  const byId = new Map((await loadRows(db, 'id', ids)).map((row) => [row.id, row]));
  return reviews
    .filter(({ message, has_unclear_scope }) => byId.get(message)?.kind === 'patch' && !has_unclear_scope)
    .map((review) => ({
      type: 'review.added',
      about: review.message,
      details: { review: toReviewRecord(review, byId.get(review.source)?.message_id ?? '') },
    }));
}
