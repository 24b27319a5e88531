// Operations on all tables, such as copying an archive.
import { asError } from 'catch-unknown';
import { sql } from 'kysely';
import { insertRows } from '../chunks.ts';
import type { Store } from '../dialect/dialect.ts';
import type { Database, Schema } from '../schema.ts';
import { TABLES } from '../tables.ts';

const ROWS_PER_PAGE = 2000;
const RAW_MAILS_PER_PAGE = 100;

export const serialTables = () =>
  [...TABLES].flatMap(([table, { pagedBy }]) => (pagedBy === 'serial' ? table : []));

export const keyOf = (pagedBy: string) => (pagedBy === 'serial' ? 'id' : pagedBy);

export async function* pagesOf(
  db: Database,
  table: keyof Schema,
  pagedBy: string,
): AsyncGenerator<Record<string, unknown>[], void, void> {
  const name = keyOf(pagedBy);
  const [column, size] = [sql.ref(name), table === 'raw_mails' ? RAW_MAILS_PER_PAGE : ROWS_PER_PAGE];
  const select = (condition: unknown) =>
    sql<Record<string, unknown>>`select * from ${sql.table(table)} ${condition}`.execute(db).then(
      ({ rows }) => rows,
      (error: unknown) => {
        // Otherwise the enclosing transaction would report the error against the target archive.
        throw new Error(`cannot read ${table} in the archive to copy from: ${asError(error).message}`, {
          cause: error,
        });
      },
    );
  for (let after = sql``; ;) {
    const rows = await select(sql`${after} order by ${column} limit ${size}`);
    const last = rows[size - 1]?.[name];
    if (last === undefined) return yield rows;
    // The page may end amid rows that share its last value.
    yield [...rows.filter((row) => row[name] !== last), ...(await select(sql`where ${column} = ${last}`))];
    after = sql`where ${column} > ${last}`;
  }
}

export async function hasRows(db: Database, table: keyof Schema): Promise<boolean> {
  return (await sql`select 1 from ${sql.table(table)} limit 1`.execute(db)).rows.length > 0;
}

/** Returns the name of a table that has rows, or undefined if the archive is empty. */
export async function findNonEmptyTable(db: Database): Promise<keyof Schema | undefined> {
  for (const table of TABLES.keys()) if (table !== 'meta' && (await hasRows(db, table))) return table;
  return undefined;
}

/** Copies every table except the full-text index, which differs between databases. */
export async function copyTables(from: Database, source: Store, to: Database, target: Store): Promise<void> {
  await to.deleteFrom('meta').execute();
  for (const [table, { pagedBy }] of TABLES) {
    for await (const rows of pagesOf(from, table, pagedBy)) await insertRows(to, table, rows as never[]);
    // Clients keep the last event id that they saw, so the id of a removed row must not come again.
    if (pagedBy === 'serial') await target.continueSerial(to, table, await source.lastSerial(from, table));
  }
}
