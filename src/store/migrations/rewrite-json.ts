import { sql, type RawBuilder } from 'kysely';
import type { Database } from '../schema.ts';
import type { MigrationStep } from './step.ts';

const ROWS_PER_PAGE = 2000;

interface JsonColumn {
  table: string;
  /** A unique integer column. */
  key: string;
  column: string;
  where: RawBuilder<unknown>;
}

/** Makes a step that gives stored JSON its present shape, so that no reader needs to know an earlier one. */
export function rewriteJson<Stored>(
  { table, key, column, where }: JsonColumn,
  rewrite: (stored: Stored, db: Database) => object | Promise<object>,
): MigrationStep {
  const [from, id, json] = [sql.table(table), sql.ref(key), sql.ref(column)];
  return async (db) => {
    for (let after: number | undefined = 0; after !== undefined;) {
      const { rows }: { rows: { id: number; json: string }[] } = await sql<{
        id: number;
        json: string;
      }>`select ${id} as id, ${json} as json from ${from} where ${id} > ${after} and ${where}
        order by ${id} limit ${ROWS_PER_PAGE}`.execute(db);
      for (const row of rows) {
        const rewritten = JSON.stringify(await rewrite(JSON.parse(row.json) as Stored, db));
        await sql`update ${from} set ${json} = ${rewritten} where ${id} = ${row.id}`.execute(db);
      }
      after = rows.at(-1)?.id;
    }
  };
}
