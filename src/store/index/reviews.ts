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
