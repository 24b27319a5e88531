import { inChunks } from '../chunks.ts';
import type { Database } from '../schema.ts';
import { IS_COUNTED } from './credits.ts';

/** The review trailers that count for these patches. */
export function loadReviewCredits(db: Database, messages: number[]) {
  return inChunks(messages, (chunk) => {
    const from = (table: 'credits' | 'reviews') =>
      db
        .selectFrom(table)
        .select(['message', 'role', 'name', 'email'])
        .where('message', 'in', chunk)
        .where('role', 'in', ['Reviewed-by', 'Acked-by', 'Tested-by', 'Nacked-by']);
    return from('credits').union(from('reviews').where(IS_COUNTED)).orderBy('role').orderBy('name');
  });
}
