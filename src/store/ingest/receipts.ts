// Receipts by their origin, which tells what a source may take back.
import { sql } from 'kysely';
import { inChunks, ROWS_PER_INSERT } from '../chunks.ts';
import type { Database, Schema } from '../schema.ts';

export function loadReceipts(db: Database, raws: Iterable<number>) {
  return inChunks(raws, (chunk) => db.selectFrom('receipts').selectAll().where('raw', 'in', chunk));
}

/** No index serves this, since it is needed only when an epoch is read from its start. */
export function findReceiptsFrom(db: Database, list: string, prefix: string) {
  return db
    .selectFrom('receipts')
    .selectAll()
    .where('list', '=', list)
    .where(sql`substr(origin, 1, ${sql.lit(Array.from(prefix).length)})`, '=', prefix)
    .execute();
}

/** Gives receipts that exist another origin. No copy and list may come twice. */
export async function replaceOrigins(db: Database, receipts: Schema['receipts'][]): Promise<void> {
  await inChunks(
    receipts,
    (chunk) =>
      db
        .insertInto('receipts')
        .values(chunk)
        .onConflict((conflict) =>
          conflict
            .columns(['raw', 'list'])
            .doUpdateSet((eb) => ({ origin: eb.ref('excluded.origin') }))
            .whereRef('receipts.origin', '<>', 'excluded.origin'),
        ),
    ROWS_PER_INSERT,
  );
}

export async function deleteReceipts(db: Database, list: string, raws: Iterable<number>): Promise<void> {
  await inChunks(raws, (chunk) =>
    db.deleteFrom('receipts').where('list', '=', list).where('raw', 'in', chunk),
  );
}

export function findCopies(db: Database, raws: number[]) {
  return inChunks(raws, (chunk) => db.selectFrom('copies').selectAll().where('raw', 'in', chunk));
}

export async function withoutReceipts(db: Database, raws: number[]): Promise<number[]> {
  const received = new Set((await loadReceipts(db, raws)).map(({ raw }) => raw));
  return raws.filter((raw) => !received.has(raw));
}
