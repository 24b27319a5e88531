import { inChunks, insertRows } from '../chunks.ts';
import { precompiledBy, precompiledIn } from '../precompiled.ts';
import type { Database } from '../schema.ts';
import type { FixRow } from './schema.ts';

/** Replaces the rows that came from these mails. */
export async function replaceFixes(db: Database, sources: number[], rows: FixRow[]): Promise<void> {
  await inChunks(sources, (chunk) => db.deleteFrom('fixes').where('source', 'in', chunk));
  await insertRows(db, 'fixes', rows);
}

export const loadFixesOf = precompiledIn((db, patches: number[]) =>
  db.selectFrom('fixes').selectAll().where('message', 'in', patches).orderBy('rank'),
);

const selectNaming = precompiledBy((db, column: 'short_id' | 'title', chunk: string[]) =>
  db
    .selectFrom('fixes')
    .innerJoin('messages', 'messages.id', 'fixes.message')
    .selectAll('fixes')
    .where(`fixes.${column}`, 'in', chunk)
    .orderBy((eb) => eb.case().when('state', '=', 'accepted').then(eb.lit(0)).else(eb.lit(1)).end())
    .orderBy('date')
    .orderBy('message_id'),
);

/** Finds the trailers that have one of these short ids or titles. Those of accepted patches come first, then the oldest. */
export function findFixes(db: Database, column: 'short_id' | 'title', values: string[]): Promise<FixRow[]> {
  return selectNaming(db, column, new Set(values));
}
