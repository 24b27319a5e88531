// What a table of series shows. Each function is one query, however many series there are.
import { inChunks } from '../chunks.ts';
import type { Database } from '../schema.ts';
import { IS_COUNTED, REVIEW_ROLES } from './credits.ts';

function selectCurrentPatches(db: Database, series: number[]) {
  return db
    .selectFrom('messages')
    .where('messages.series', 'in', series)
    .where('kind', '=', 'patch')
    .where('replaced', '=', 0);
}

export function countPatches(db: Database, series: number[]) {
  return inChunks(series, (chunk) =>
    selectCurrentPatches(db, chunk)
      .select((eb) => [
        'series',
        eb.fn.countAll<number>().as('patches'),
        eb.fn
          .countAll<number>()
          .filterWhere(
            eb.or([
              eb('state_reason', '=', 'reported'),
              eb.exists(
                eb
                  .selectFrom('matches')
                  .select('message')
                  .whereRef('message', '=', 'messages.id')
                  .where('landed', '=', 1),
              ),
            ]),
          )
          .as('landed'),
      ])
      .groupBy('series'),
  );
}

export function loadSeriesShapes(db: Database, series: number[]) {
  return inChunks(series, (chunk) =>
    db.selectFrom('series').select(['id', 'version', 'total', 'complete']).where('id', 'in', chunk),
  );
}

export function loadSeriesReviews(db: Database, series: number[]) {
  return inChunks(series, (chunk) => {
    const patches = selectCurrentPatches(db, chunk);
    const columns = ['series', 'role', 'name', 'email'] as const;
    const inReplies = patches
      .innerJoin('reviews', 'reviews.message', 'messages.id')
      .select(columns)
      .where('role', 'in', REVIEW_ROLES)
      .where(IS_COUNTED);
    return patches
      .innerJoin('credits', 'credits.message', 'messages.id')
      .select(columns)
      .where('role', 'in', REVIEW_ROLES)
      .union(inReplies)
      .orderBy('email')
      .orderBy('name');
  });
}
