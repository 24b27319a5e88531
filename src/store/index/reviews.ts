import { group } from 'd3-array';
import type { Confirmation } from '../../assemble/ties.ts';
import { inChunks, insertRows } from '../chunks.ts';
import { IS_OWN } from '../read/credits.ts';
import type { Database, ReviewRow } from '../schema.ts';

/** A review, with the row of `ties` for its claim if there is one. */
export type JudgedReviewRow = ReviewRow & { confirmation: Confirmation | null };

const selectJudged = (db: Database) =>
  db
    .selectFrom('reviews')
    .leftJoin('ties', (join) =>
      join.onRef('ties.claimant', '=', 'reviews.claimant').onRef('ties.claimed', '=', 'reviews.claimed'),
    )
    .selectAll('reviews')
    .select('confirmation');

export async function loadReviews(db: Database, messages: number[]): Promise<Map<number, JudgedReviewRow[]>> {
  const rows = await inChunks(messages, (chunk) =>
    selectJudged(db).where('message', 'in', chunk).orderBy('message').orderBy('rank'),
  );
  return group(rows, ({ message }) => message);
}

export async function replaceReviews(db: Database, reviews: Map<number, ReviewRow[]>): Promise<void> {
  await inChunks(reviews.keys(), (chunk) => db.deleteFrom('reviews').where('message', 'in', chunk));
  await insertRows(db, 'reviews', [...reviews.values()].flat());
}

/** Those of these replies that make a claim, and give no review that is known to be their sender's. */
export async function findUnconfirmedSources(db: Database, replies: number[]): Promise<Set<number>> {
  const rows = await inChunks(replies, (chunk) =>
    db
      .selectFrom('reviews')
      .select('source')
      .where('source', 'in', chunk)
      .groupBy('source')
      .having((eb) => eb.fn.count('claimant'), '>', 0)
      .having((eb) => eb.fn.countAll().filterWhere(IS_OWN), '=', 0),
  );
  return new Set(rows.map(({ source }) => source));
}

/** Loads the reviews that are kept on these series' key mails because it is not clear which patches they are for. */
export function loadUnclearReviews(db: Database, series: number[]) {
  return inChunks(series, (chunk) =>
    selectJudged(db)
      .innerJoin('messages', 'messages.id', 'reviews.source')
      .select('message_id as source_id')
      .where('message', 'in', chunk)
      .where('has_unclear_scope', '=', 1)
      .orderBy('rank'),
  );
}
