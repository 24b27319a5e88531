import { inChunks, insertMissingRows } from '../../store/chunks.ts';
import { OWN_IDS_AFTER } from '../../store/migrations/format-2/own-ids.ts';
import { precompiledIn } from '../../store/precompiled.ts';
import type { Database } from '../../store/schema.ts';
import type { IdKind, IdRow } from './schema.ts';

const selectIds = precompiledIn((db, chunk: string[]) =>
  db.selectFrom('patchwork_ids').selectAll().where('key', 'in', chunk),
);

/** Loads the ids of every kind that these keys have or had. */
export function loadIdsOf(db: Database, keys: Iterable<string>): Promise<IdRow[]> {
  return selectIds(db, new Set(keys));
}

export function loadHolders(db: Database, kind: IdKind, ids: Iterable<number>): Promise<IdRow[]> {
  return inChunks(new Set(ids), (chunk) =>
    db.selectFrom('patchwork_ids').selectAll().where('kind', '=', kind).where('id', 'in', chunk),
  );
}

export async function lastOwnId(db: Database, kind: IdKind): Promise<number> {
  const last = await db
    .selectFrom('patchwork_ids')
    .select('id')
    .where('kind', '=', kind)
    .orderBy('id', 'desc')
    .limit(1)
    .executeTakeFirst();
  return Math.max(last?.id ?? 0, OWN_IDS_AFTER);
}

export async function updateId(db: Database, { key, kind, list, id }: IdRow, change: Partial<IdRow>) {
  await db
    .updateTable('patchwork_ids')
    .set(change)
    .where((eb) => eb.and({ key, kind, list, id }))
    .execute();
}

/** Loads what numbering needs of the mails with these ids, or in these series: a row for each of their lists. */
export function loadListings(db: Database, column: 'id' | 'series', values: Iterable<number>) {
  return inChunks(new Set(values), (chunk) =>
    db
      .selectFrom('messages')
      .innerJoin('message_lists', 'message', 'id')
      .select(['id', 'message_id', 'list', 'kind', 'state', 'sender', 'series', 'is_ignored'])
      .where(column, 'in', chunk),
  );
}

export async function hasMailFrom(db: Database, sender: string): Promise<boolean> {
  return !!(await db
    .selectFrom('messages')
    .select('id')
    .where('sender', '=', sender)
    .limit(1)
    .executeTakeFirst());
}

/** Withdrawn mail counts too, since it can return. */
export async function hasAnyMailFrom(db: Database, sender: string): Promise<boolean> {
  const withdrawn = db.selectFrom('withdrawals').select('raw').where('sender', '=', sender).limit(1);
  return (await hasMailFrom(db, sender)) || (await withdrawn.execute()).length > 0;
}

/** Loads the current id that each of these series has on each of its lists. */
export function loadSeriesIds(db: Database, series: Iterable<number>) {
  return inChunks(new Set(series), (chunk) =>
    db
      .selectFrom('messages')
      // A cross join keeps SQLite from starting with the ids of all series.
      .crossJoin('patchwork_ids as ids')
      .whereRef('ids.key', '=', 'message_id')
      .select(['series', 'ids.list', 'ids.id'])
      .where('series', 'in', chunk)
      .where('ids.kind', '=', 'series')
      .where('is_current', '=', 1),
  );
}

/** Keeps the number, so that it is not given again, and erases what it named. */
export async function retireId(db: Database, row: IdRow): Promise<void> {
  const { key, kind, list, id } = row;
  await db
    .deleteFrom('patchwork_ids')
    .where((eb) => eb.and({ key, kind, list, id }))
    .execute();
  await insertMissingRows(db, 'patchwork_ids', [{ ...row, key: '', is_current: 0 }]);
}
