import type { Insertable } from 'kysely';
import type { Database, Schema } from './schema.ts';

/** Keeps a statement well under either database's limit on parameters. */
const VALUES_PER_STATEMENT = 8000;

/** This is small enough that the same statement recurs and can be reused. */
export const ROWS_PER_INSERT = 100;

/** Runs a statement for as many values at a time as it can take, and joins the rows. */
export async function inChunks<Value, Row>(
  values: Iterable<Value>,
  statement: (chunk: Value[]) => { execute(): Promise<Row[]> },
  size = VALUES_PER_STATEMENT,
): Promise<Row[]> {
  const all = [...values];
  const rows: Row[][] = [];
  for (let at = 0; at < all.length; at += size)
    rows.push(await statement(all.slice(at, at + size)).execute());
  return rows.flat();
}

/** Inserts rows, and skips any that conflict with an existing row. */
export async function insertRows<Table extends keyof Schema>(
  db: Database,
  table: Table,
  rows: Insertable<Schema[Table]>[],
): Promise<void> {
  await inChunks(
    rows,
    (chunk) =>
      db
        .insertInto(table)
        .values(chunk as never)
        .onConflict((conflict) => conflict.doNothing()),
    ROWS_PER_INSERT,
  );
}
