import { sql } from 'kysely';
import { pagesOf } from '../admin/tables.ts';
import type { Database } from '../schema.ts';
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

/** Gives `rewrite` each value of the durable columns that can quote mail, and stores what it changes. */
export async function rewriteQuotes(
  read: Database,
  write: (work: (db: Database) => Promise<unknown>) => Promise<unknown>,
  rewrite: (value: string, column: string) => Promise<string>,
): Promise<void> {
  for (const [table, { quotes = [], pagedBy }] of TABLES) {
    const key = pagedBy === 'serial' ? 'id' : pagedBy;
    for await (const rows of quotes.length > 0 ? pagesOf(read, table, pagedBy) : []) {
      const updates = [];
      for (const row of rows)
        for (const column of quotes) {
          const before = row[column];
          const after = typeof before === 'string' ? await rewrite(before, column) : before;
          if (after !== before)
            updates.push(sql`update ${sql.table(table)} set ${sql.ref(column)} = ${after}
              where ${sql.ref(key)} = ${row[key]} and ${sql.ref(column)} = ${before}`);
        }
      await runAll(write, updates);
    }
  }
}

async function runAll(write: Parameters<typeof rewriteQuotes>[1], updates: ReturnType<typeof sql>[]) {
  if (updates.length > 0)
    await write(async (db) => {
      for (const update of updates) await update.execute(db);
    });
}
