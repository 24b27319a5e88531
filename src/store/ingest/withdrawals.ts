import { group } from 'd3-array';
import { sql } from 'kysely';
import { inChunks, ROWS_PER_INSERT } from '../chunks.ts';
import type { Database } from '../schema.ts';
import type { WithdrawalRow, WithdrawalStatus } from './schema.ts';

/** Returns those that are new. One that waits stays as it is, and so does a mail that the operator has kept. */
export function addWithdrawals(db: Database, rows: WithdrawalRow[]): Promise<WithdrawalRow[]> {
  const renewed = ['origin', 'content_hash', 'cause', 'status', 'actor', 'changed'] as const;
  return inChunks(
    rows,
    (chunk) =>
      db
        .insertInto('withdrawals')
        .values(chunk)
        .onConflict((conflict) =>
          conflict
            .columns(['raw', 'list'])
            .doUpdateSet((eb) =>
              Object.fromEntries(renewed.map((name) => [name, eb.ref(`excluded.${name}`)])),
            )
            .where('withdrawals.status', '=', 'returned'),
        )
        .returningAll(),
    ROWS_PER_INSERT,
  );
}

export function loadWithdrawals<Column extends 'raw' | 'cause' | 'message_id'>(
  db: Database,
  column: Column,
  values: Iterable<NonNullable<WithdrawalRow[Column]>>,
): Promise<WithdrawalRow[]> {
  return inChunks(new Set(values), (chunk) =>
    db.selectFrom('withdrawals').selectAll().where(sql.ref(column), 'in', chunk),
  );
}

export function listWithdrawals(db: Database, statuses: WithdrawalStatus[], list?: string, since = 0) {
  return db
    .selectFrom('withdrawals')
    .selectAll()
    .where('status', 'in', statuses)
    .$if(list !== undefined, (query) => query.where('list', '=', list ?? ''))
    .where('changed', '>=', since)
    .orderBy('raw')
    .orderBy('list')
    .execute();
}

export async function updateWithdrawals(db: Database, rows: WithdrawalRow[], change: Partial<WithdrawalRow>) {
  for (const [list, onList] of group(rows, (row) => row.list))
    await inChunks(
      onList.map(({ raw }) => raw),
      (chunk) => db.updateTable('withdrawals').set(change).where('list', '=', list).where('raw', 'in', chunk),
    );
}

/** Counts mails, of which a copy that was set aside is one. */
export function countWithdrawals(db: Database) {
  return db
    .selectFrom('withdrawals')
    .select(['list', 'status'])
    .select(sql<number>`count(distinct coalesce(message_id, cast(raw as text)))`.as('mails'))
    .where('status', 'in', ['held', 'withdrawn'])
    .groupBy(['list', 'status'])
    .orderBy('list')
    .execute();
}

export async function countMailOn(db: Database, list: string): Promise<number> {
  const { count } = await db
    .selectFrom('message_lists')
    .select((eb) => eb.fn.countAll<number>().as('count'))
    .where('list', '=', list)
    .executeTakeFirstOrThrow();
  return count;
}

/** Loads the copy that is shown for each of these Message-IDs. */
export function loadShownCopies(db: Database, messageIds: Iterable<string>) {
  return inChunks(new Set(messageIds), (chunk) =>
    db
      .selectFrom('messages')
      .innerJoin('copies', 'copies.raw', 'messages.id')
      .select(['message_id', 'raw', 'content_hash'])
      .where('message_id', 'in', chunk),
  );
}
