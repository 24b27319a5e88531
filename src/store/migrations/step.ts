import { sql, type Expression, type RawBuilder } from 'kysely';
import type { ColumnTypes, Store } from '../dialect/dialect.ts';
import type { Database } from '../schema.ts';

export type MigrationStep = (db: Database, store: Store) => Promise<void>;

type Types = Pick<ColumnTypes, 'serialKey' | 'keyOnlyTable' | 'text'> &
  Record<'int' | 'bytes', Expression<unknown>>;

/** Makes a step from SQL statements that are written with the database's column types. */
export function sqlStep(statements: (types: Types) => RawBuilder<unknown>[]): MigrationStep {
  return async (db, { columnTypes }) => {
    const types = { ...columnTypes, int: sql.raw(columnTypes.integer), bytes: sql.raw(columnTypes.bytes) };
    for (const statement of statements(types)) await statement.execute(db);
  };
}
