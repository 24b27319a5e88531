import { group } from 'd3-array';
import { inChunks, insertRows } from '../chunks.ts';
import type { Database, ReviewRow } from '../schema.ts';

export async function loadReviews(db: Database, messages: number[]): Promise<Map<number, ReviewRow[]>> {
  const rows = await inChunks(messages, (chunk) =>
    db.selectFrom('reviews').selectAll().where('message', 'in', chunk).orderBy('message').orderBy('rank'),
  );
  return group(rows, ({ message }) => message);
}

export async function replaceReviews(db: Database, reviews: Map<number, ReviewRow[]>): Promise<void> {
  await inChunks(reviews.keys(), (chunk) => db.deleteFrom('reviews').where('message', 'in', chunk));
  await insertRows(db, 'reviews', [...reviews.values()].flat());
}

/** Loads the reviews that are kept on these series' key mails because it is not clear which patches they are for. */
export function loadUnclearReviews(db: Database, series: number[]) {
  return inChunks(series, (chunk) =>
    db
      .selectFrom('reviews')
      .innerJoin('messages', 'messages.id', 'reviews.source')
      .selectAll('reviews')
      .select('message_id as source_id')
      .where('message', 'in', chunk)
      .where('has_unclear_scope', '=', 1)
      .orderBy('rank'),
  );
}
