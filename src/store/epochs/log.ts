import { randomInt } from 'node:crypto';
import { sql, type SqlBool } from 'kysely';
import { inChunks, insertRows } from '../chunks.ts';
import type { Database } from '../schema.ts';
import type { EpochEntry, EpochRow } from './schema.ts';

/** The sum of an epoch's stamps stays far below 2 ** 53. */
const drawStamp = () => randomInt(1, 2 ** 30);

export async function noteChange(db: Database): Promise<void> {
  await sql`update lists set changes = changes + 1 where is_clonable = 1`.execute(db);
}

export async function noteLogged(db: Database, list: string, logged: number): Promise<void> {
  await db.updateTable('lists').set({ logged }).where('name', '=', list).execute();
}

export async function restamp(db: Database, copies: number[]): Promise<void> {
  await inChunks(copies, (chunk) =>
    db.updateTable('epoch_entries').set({ stamp: drawStamp() }).where('raw', 'in', chunk),
  );
}

export function loadEpochs(db: Database, list: string): Promise<EpochRow[]> {
  return db.selectFrom('epochs').selectAll().where('list', '=', list).orderBy('number').execute();
}

/** The mails that are on a list and not in its log, in the order in which they were stored. */
export function selectArriving(db: Database, list: string) {
  return db
    .selectFrom('message_lists')
    .select('message as raw')
    .where('list', '=', list)
    .where(
      sql<SqlBool>`not exists (select 1 from epoch_entries as entry
        where entry.raw = message and entry.list = ${list} and is_current = 1)`,
    )
    .orderBy('message');
}

export function loadArriving(db: Database, list: string, among: number[]) {
  return inChunks(among, (chunk) =>
    selectArriving(db, list)
      .innerJoin('messages', 'messages.id', 'message')
      .innerJoin('raw_mails', 'raw_mails.id', 'message')
      .select(['date', 'raw_mails.received', 'is_live', sql<number>`length(compressed)`.as('bytes')])
      .where('message', 'in', chunk),
  );
}

/** The copies that are in a list's log and no longer shown on it. */
export function selectLeaving(db: Database, list: string) {
  return db
    .selectFrom('epoch_entries')
    .select('raw')
    .where('list', '=', list)
    .where('is_current', '=', 1)
    .where(
      sql<SqlBool>`not exists (select 1 from message_lists as listing
        where listing.message = raw and listing.list = ${list})`,
    )
    .orderBy('raw');
}

/** Marks those that are still leaving as withdrawn, and returns them. */
export async function takeLeaving(db: Database, list: string, among: number[]): Promise<number[]> {
  const rows = await inChunks(among, (chunk) => selectLeaving(db, list).where('raw', 'in', chunk));
  const raws = rows.map(({ raw }) => raw);
  await inChunks(raws, (chunk) =>
    db.updateTable('epoch_entries').set({ is_current: 0 }).where('raw', 'in', chunk).where('list', '=', list),
  );
  return raws;
}

export async function saveEntries(
  db: Database,
  epochs: EpochRow[],
  entries: Omit<EpochEntry, 'stamp'>[],
): Promise<void> {
  for (const epoch of epochs)
    await db
      .insertInto('epochs')
      .values(epoch)
      .onConflict((conflict) => conflict.columns(['list', 'number']).doUpdateSet(epoch))
      .execute();
  await insertRows(
    db,
    'epoch_entries',
    entries.map((entry) => ({ ...entry, stamp: drawStamp() })),
  );
}

function selectEntries(db: Database, { list, number }: EpochRow, from: number, to: number) {
  return db
    .selectFrom('epoch_entries')
    .where('list', '=', list)
    .where('epoch', '=', number)
    .where('position', '>=', from)
    .where('position', '<', to);
}

export function loadEntries(db: Database, epoch: EpochRow, from: number, to: number): Promise<EpochEntry[]> {
  return selectEntries(db, epoch, from, to).selectAll().execute();
}

/** The sum of the stamps of an epoch's first commits. */
export async function sumStamps(db: Database, epoch: EpochRow, length: number): Promise<number> {
  const row = await selectEntries(db, epoch, 0, length)
    .select((eb) => eb.fn.sum('stamp').as('sum'))
    .executeTakeFirst();
  return Number(row?.sum ?? 0);
}
