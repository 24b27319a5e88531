import { sql } from 'kysely';
import { keyOf, pagesOf } from '../admin/tables.ts';
import type { Database, Schema } from '../schema.ts';
import { TABLES } from '../tables.ts';

export function loadRedactions(db: Database) {
  return db.selectFrom('redactions').selectAll().orderBy('id').execute();
}

export async function deleteRedaction(db: Database, id: number): Promise<boolean> {
  return (await db.deleteFrom('redactions').where('id', '=', id).returning('id').execute()).length > 0;
}

export function listStoredAfter(db: Database, after: number, limit: number) {
  return db
    .selectFrom('raw_mails')
    .select(['id', 'size'])
    .where('id', '>', after)
    .orderBy('id')
    .limit(limit)
    .execute();
}

/** The copy keeps the hash of its former bytes, by which it is known if they come again. */
export async function replaceBytes(db: Database, id: number, compressed: Buffer): Promise<void> {
  await db.updateTable('raw_mails').set({ compressed }).where('id', '=', id).execute();
}

/** One value of a durable column that can quote mail. */
export interface Quote {
  table: keyof Schema;
  column: string;
  /** The column and value that its row is found by. Several rows can share them. */
  key: [string, unknown];
  text: string;
}

export async function* pagesOfQuotes(db: Database): AsyncGenerator<Quote[]> {
  for (const [table, { quotes, pagedBy }] of TABLES) {
    if (!quotes) continue;
    const key = keyOf(pagedBy);
    for await (const rows of pagesOf(db, table, pagedBy))
      yield rows.flatMap((row) =>
        quotes.flatMap((column): Quote | [] => {
          const text = row[column];
          return typeof text === 'string' ? { table, column, key: [key, row[key]], text } : [];
        }),
      );
  }
}

export async function replaceQuote(
  db: Database,
  { table, column, key: [name, value], text }: Quote,
  replacement: string,
): Promise<void> {
  await sql`update ${sql.table(table)} set ${sql.ref(column)} = ${replacement}
    where ${sql.ref(name)} = ${value} and ${sql.ref(column)} = ${text}`.execute(db);
}
