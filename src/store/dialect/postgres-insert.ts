import { PostgresAdapter, sql } from 'kysely';
import type { Database } from '../schema.ts';

const ARRAY_TYPES: Record<string, string> = { number: 'float8[]', string: 'text[]', object: 'bytea[]' };

export const isPostgres = (db: Database) => db.getExecutor().adapter instanceof PostgresAdapter;

/** Selects rows from one array for each column, since PostgreSQL takes long to plan thousands of parameters. */
export function selectFromArrays(rows: Record<string, unknown>[], columns: string[]) {
  const arrays = columns.map((column) => {
    const values = rows.map((row) => row[column] ?? null);
    const sample = values.find((value) => value !== null);
    return sample === undefined
      ? sql`null`
      : sql`unnest(${values}::${sql.raw(ARRAY_TYPES[typeof sample] ?? '')})`;
  });
  return sql`select ${sql.join(arrays)}`;
}
