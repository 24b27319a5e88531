import { sql } from 'kysely';
import { inChunks, insertRows } from '../chunks.ts';
import type { Database } from '../schema.ts';
import type { WithheldRow, WithheldStatus } from './schema.ts';

export function loadWithheld<Column extends 'raw' | 'message_id' | 'status'>(
  db: Database,
  column: Column,
  values: Iterable<NonNullable<WithheldRow[Column]>>,
): Promise<WithheldRow[]> {
  return inChunks(new Set(values), (chunk) =>
    db.selectFrom('withheld_copies').selectAll().where(sql.ref(column), 'in', chunk).orderBy('raw'),
  );
}

export async function saveWithheld(db: Database, rows: WithheldRow[]): Promise<void> {
  await inChunks(
    rows.map(({ raw }) => raw),
    (chunk) => db.deleteFrom('withheld_copies').where('raw', 'in', chunk),
  );
  await insertRows(db, 'withheld_copies', rows);
}

/** With `lists`, it leaves out each copy that also reached another list. */
function selectWithheld(db: Database, lists: string[] | null) {
  return db
    .selectFrom('withheld_copies')
    .where('message_id', 'is not', null)
    .$if(lists !== null, (query) => {
      const receipts = db
        .selectFrom('receipts')
        .select('list')
        .where(sql<boolean>`receipts.raw = withheld_copies.raw`);
      return query.where((eb) =>
        eb.and([eb.exists(receipts), eb.not(eb.exists(receipts.where('list', 'not in', lists ?? [])))]),
      );
    });
}

/** The latest first. */
export function listWithheld(
  db: Database,
  lists: string[] | null,
  { status, before, limit }: { status: WithheldStatus; before?: number | undefined; limit: number },
) {
  return selectWithheld(db, lists)
    .innerJoin('raw_mails', 'raw_mails.id', 'withheld_copies.raw')
    .selectAll('withheld_copies')
    .select('received')
    .where('status', '=', status)
    .$if(before !== undefined, (query) => query.where('raw', '<', before ?? 0))
    .orderBy('raw', 'desc')
    .limit(limit)
    .execute();
}

export function countWithheld(db: Database, lists: string[] | null) {
  return selectWithheld(db, lists)
    .select((eb) => ['status', eb.fn.countAll<number>().as('copies')])
    .groupBy('status')
    .execute();
}
