import { inChunks, insertRows } from '../chunks.ts';
import type { Row } from '../durable-schema.ts';
import type { Database, DelegateRow } from '../schema.ts';

export type RuleRow = Row<'delegation_rules'>;

export async function loadDelegates(db: Database, messageIds: string[]): Promise<Map<string, DelegateRow>> {
  const rows = await inChunks(messageIds, (chunk) =>
    db.selectFrom('delegates').selectAll().where('message_id', 'in', chunk),
  );
  return new Map(rows.map((row) => [row.message_id, row]));
}

export async function replaceDelegates(
  db: Database,
  messageIds: string[],
  rows: DelegateRow[],
): Promise<void> {
  await inChunks(messageIds, (chunk) => db.deleteFrom('delegates').where('message_id', 'in', chunk));
  await insertRows(db, 'delegates', rows);
}

/** Finds the series that took their delegate from one of these mails. */
export async function findInheritingSeries(db: Database, sources: string[]): Promise<number[]> {
  const rows = await inChunks(sources, (chunk) =>
    db
      .selectFrom('delegates')
      .innerJoin('messages', 'messages.message_id', 'delegates.message_id')
      .select('series')
      .where('reason', '=', 'inherited')
      .where('source', 'in', chunk),
  );
  return rows.flatMap(({ series }) => series ?? []);
}

/** Whether anything was ever delegated, or could be. If not, indexing has no delegates to compute. */
export async function usesDelegation(db: Database): Promise<boolean> {
  const { used } = await db
    .selectNoFrom((eb) =>
      eb
        .or([
          eb.exists(eb.selectFrom('delegations').select('id')),
          eb.exists(eb.selectFrom('delegation_rules').select('id')),
          eb.exists(eb.selectFrom('delegates').select('reason')),
        ])
        .as('used'),
    )
    .executeTakeFirstOrThrow();
  return Boolean(used);
}

export function loadRules(db: Database): Promise<RuleRow[]> {
  return db.selectFrom('delegation_rules').selectAll().orderBy('list').orderBy('path').execute();
}

export async function deleteRule(db: Database, list: string, path: string): Promise<RuleRow | undefined> {
  return db
    .deleteFrom('delegation_rules')
    .where('list', '=', list)
    .where('path', '=', path)
    .returningAll()
    .executeTakeFirst();
}

export async function insertRule(db: Database, rule: Omit<RuleRow, 'id'>): Promise<void> {
  await db.insertInto('delegation_rules').values(rule).execute();
}

export async function loadSeriesOnList(db: Database, list: string): Promise<number[]> {
  const rows = await db
    .selectFrom('message_lists')
    .innerJoin('messages', 'messages.id', 'message_lists.message')
    .select('series')
    .distinct()
    .where('list', '=', list)
    .orderBy('series')
    .execute();
  return rows.flatMap(({ series }) => series ?? []);
}

/** Loads everyone who has a current patch of each of these series. */
export function loadSeriesDelegates(db: Database, series: number[]) {
  return inChunks(series, (chunk) =>
    db
      .selectFrom('messages')
      .innerJoin('delegates', 'delegates.message_id', 'messages.message_id')
      .select(['series', 'delegate'])
      .distinct()
      .where('series', 'in', chunk)
      .where('replaced', '=', 0)
      .orderBy('delegate'),
  );
}
