import type { CompiledQuery, Insertable } from 'kysely';
import { isPostgres, selectFromArrays } from './dialect/postgres-insert.ts';
import type { Database, Schema } from './schema.ts';

/** A statement can use its values several times, and stay under either database's limit on parameters. */
const VALUES_PER_STATEMENT = 4096;

export const ROWS_PER_INSERT = 128;
const compiledInserts = new Map<string, CompiledQuery>();

/** Runs a statement for as many values at a time as it can take, and joins the rows. */
export async function inChunks<Value, Row>(
  values: Iterable<Value>,
  statement: (chunk: Value[]) => { execute(): Promise<Row[]> },
  size = VALUES_PER_STATEMENT,
): Promise<Row[]> {
  const all = [...values];
  // Most calls have one chunk or none, and need no copies.
  if (all.length <= size) return all.length > 0 ? statement(all).execute() : [];
  const rows: Row[][] = [];
  for (let at = 0; at < all.length; at += size)
    rows.push(await statement(all.slice(at, at + size)).execute());
  return ([] as Row[]).concat(...rows);
}

/** Fills the values of an `in (…)` up to a power of two with the last, so that a few statements serve every length. */
export function padded<Value>(values: readonly Value[]): Value[] {
  const missing = values.length > 0 ? 2 ** Math.ceil(Math.log2(values.length)) - values.length : 0;
  return values.concat(Array<Value>(missing).fill(values.at(-1)!));
}

function insertInto(db: Database, table: keyof Schema, skipsConflicts: boolean) {
  return db
    .insertInto(table)
    .$if(skipsConflicts, (insert) => insert.onConflict((conflict) => conflict.doNothing()));
}

/** Kysely takes longer to build an insert than SQLite takes to run it, so each is built once. */
function compileInsert(
  db: Database,
  table: keyof Schema,
  columns: string[],
  count: number,
  skipsConflicts: boolean,
): CompiledQuery {
  const key = `${isPostgres(db)} ${table} ${count} ${skipsConflicts} ${columns.join()}`;
  let compiled = compiledInserts.get(key);
  if (!compiled) {
    const row = Object.fromEntries(columns.map((column) => [column, 0]));
    compiled = insertInto(db, table, skipsConflicts)
      .values(Array.from({ length: count }, () => row) as never)
      .compile();
    compiledInserts.set(key, compiled);
  }
  return compiled;
}

async function insert(
  db: Database,
  table: keyof Schema,
  rows: object[],
  skipsConflicts: boolean,
): Promise<void> {
  const records = rows as Record<string, unknown>[];
  const named = new Set<string>();
  for (const row of records) for (const column in row) if (row[column] !== undefined) named.add(column);
  const columns = [...named];
  // An array is sent as text, which would double the size of stored mail.
  if (isPostgres(db) && table !== 'raw_mails') {
    const statement = insertInto(db, table, skipsConflicts).columns(columns as never[]);
    await inChunks(records, (chunk) => statement.expression(selectFromArrays(chunk, columns)));
    return;
  }
  for (let at = 0; at < rows.length;) {
    // With powers of two, a few statements serve any number of rows.
    const count = Math.min(ROWS_PER_INSERT, 2 ** Math.floor(Math.log2(rows.length - at)));
    const parameters: unknown[] = [];
    for (const row of records.slice(at, (at += count)))
      for (const column of columns) parameters.push(row[column] ?? null);
    await db.executeQuery({ ...compileInsert(db, table, columns, count, skipsConflicts), parameters });
  }
}

/** Inserts rows, and fails if the key of one is taken. A column that only some rows have is null in the others. */
export function insertRows<Table extends keyof Schema>(
  db: Database,
  table: Table,
  rows: Insertable<Schema[Table]>[],
): Promise<void> {
  return insert(db, table, rows, false);
}

/** Inserts each row unless one with its key is there, or comes before it. */
export function insertMissingRows<Table extends keyof Schema>(
  db: Database,
  table: Table,
  rows: Insertable<Schema[Table]>[],
): Promise<void> {
  return insert(db, table, rows, true);
}
