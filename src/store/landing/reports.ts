// The index through which reports and the mails that they name find each other, and the senders who may report.
import { inChunks } from '../chunks.ts';
import type { Database, MessageRow } from '../schema.ts';
import type { ReporterRow } from './report-schema.ts';

export function findNamingMails(db: Database, keys: Iterable<number>) {
  return inChunks(new Set(keys), (chunk) =>
    db
      .selectFrom('report_keys')
      .innerJoin('messages', 'messages.id', 'message')
      .select(['key', 'id', 'sender', 'report_key'])
      .where('key', 'in', chunk),
  );
}

export function findNamedMails(db: Database, keys: Iterable<number>): Promise<MessageRow[]> {
  return inChunks(new Set(keys), (chunk) =>
    db.selectFrom('messages').selectAll().where('report_key', 'in', chunk),
  );
}

/** The keys that these mails name. */
export async function loadKeysNamedBy<Column extends 'id' | 'series' | 'sender'>(
  db: Database,
  column: Column,
  values: Iterable<NonNullable<MessageRow[Column]>>,
): Promise<number[]> {
  const rows = await inChunks<number | string, { key: number }>(values, (chunk) =>
    db
      .selectFrom('messages')
      .innerJoin('report_keys', 'message', 'messages.id')
      .select('key')
      .where<'id' | 'series' | 'sender', never>(column, 'in', chunk as never),
  );
  return rows.map(({ key }) => key);
}

/** The keys of the patches of these series, where some mail names them. */
export async function loadNamedKeysIn(db: Database, series: Iterable<number>): Promise<number[]> {
  const rows = await inChunks(series, (chunk) =>
    db
      .selectFrom('messages')
      .innerJoin('report_keys', 'key', 'report_key')
      .select('key')
      .distinct()
      .where('series', 'in', chunk),
  );
  return rows.map(({ key }) => key);
}

/** The pull requests that these senders sent in a period, and that are in no series. */
export function loadPullsBy(
  db: Database,
  senders: string[],
  from: number,
  to: number,
): Promise<MessageRow[]> {
  return inChunks(new Set(senders), (chunk) =>
    db
      .selectFrom('messages')
      .selectAll()
      .where('sender', 'in', chunk)
      .where('kind', '=', 'pull')
      .where('series', 'is', null)
      .where('date', '>=', from)
      .where('date', '<=', to),
  );
}

export function loadReporters(db: Database): Promise<ReporterRow[]> {
  return db.selectFrom('reporters').selectAll().orderBy('list').orderBy('address').execute();
}

export function deleteReporter(
  db: Database,
  list: string,
  address: string,
): Promise<ReporterRow | undefined> {
  return db
    .deleteFrom('reporters')
    .where('list', '=', list)
    .where('address', '=', address)
    .returningAll()
    .executeTakeFirst();
}

export async function countReported(db: Database): Promise<number> {
  const { count } = await db
    .selectFrom('messages')
    .select((eb) => eb.fn.countAll<number>().as('count'))
    .where('state_reason', '=', 'reported')
    .executeTakeFirstOrThrow();
  return Number(count);
}
