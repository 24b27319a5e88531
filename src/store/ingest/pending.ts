import { sql } from 'kysely';
import { inChunks, insertMissingRows } from '../chunks.ts';
import { readMeta, writeMeta } from '../meta.ts';
import { bit, type Bit, type Database } from '../schema.ts';
import { loadReceipts } from './receipts.ts';

/** This many batches keep every worker busy until the next sweep. */
const DUE_BATCHES = 32;
const COPIES_PER_BATCH = 400;
/** This meta key holds the time at which the backlog began, or last had mail taken from it. */
const MOVED_AT_KEY = 'backlog-moved-at';

export async function hasBacklog(db: Database): Promise<boolean> {
  return (await db.selectFrom('pending').select('raw').limit(1).execute()).length > 0;
}

export async function hasPending(db: Database, raws: number[]): Promise<boolean> {
  const rows = await inChunks(raws, (chunk) =>
    db.selectFrom('pending').select('raw').where('raw', 'in', chunk),
  );
  return rows.length > 0;
}

/** Tells for how many seconds mail has waited while none was indexed. Without a backlog, this is 0. */
export async function readBacklogIdleSeconds(db: Database, now: number): Promise<number> {
  if (!(await hasBacklog(db))) return 0;
  const movedAt = Number((await readMeta(db, MOVED_AT_KEY)) ?? now);
  return Math.max(0, Math.floor((now - movedAt) / 1000));
}

/** Marks mails as pending, in one batch. Returns the batch's id, which is the lowest id in it. */
export async function addPending(
  db: Database,
  mails: { raw: number; isNews: boolean }[],
): Promise<number | null> {
  if (mails.length === 0) return null;
  const batch = Math.min(...mails.map(({ raw }) => raw));
  if (!(await hasBacklog(db))) await writeMeta(db, MOVED_AT_KEY, String(Date.now()));
  await insertMissingRows(
    db,
    'pending',
    mails.map(({ raw, isNews }) => ({ raw, batch, is_news: bit(isNews) })),
  );
  return batch;
}

/** Has stored copies indexed, for the first time or again. One that its source has withdrawn stays out. */
export async function indexLater(db: Database, copies: { raw: number; isNews: boolean }[]): Promise<void> {
  const receipts = await loadReceipts(
    db,
    copies.map(({ raw }) => raw),
  );
  const received = new Set(receipts.map(({ raw }) => raw));
  const due = copies.filter(({ raw }) => received.has(raw)).sort((a, b) => a.raw - b.raw);
  while (due.length > 0) await addPending(db, due.splice(0, COPIES_PER_BATCH));
}

export async function listPendingBatches(db: Database): Promise<number[]> {
  const rows = await db
    .selectFrom('pending')
    .select('batch')
    .distinct()
    .orderBy('batch')
    .limit(DUE_BATCHES)
    .execute();
  return rows.map(({ batch }) => batch);
}

export function loadBatch(db: Database, batch: number) {
  return db
    .selectFrom('pending')
    .innerJoin('raw_mails', 'raw_mails.id', 'pending.raw')
    .select(['id', 'size', 'received', 'compressed'])
    .select(
      sql<Bit>`(select cast(count(*) > 1 and max(other.is_from_patchwork) = 1 as integer)
        from copies as own join copies as other on other.message = own.message where own.raw = pending.raw)`.as(
        'needsPairing',
      ),
    )
    .where('batch', '=', batch)
    .orderBy('pending.raw')
    .execute();
}

/** Marks mails as no longer pending, and returns those that no other worker took first. */
export async function takePending(db: Database, ids: number[]): Promise<Map<number, { isNews: boolean }>> {
  const taken = await inChunks(ids, (chunk) =>
    db.deleteFrom('pending').where('raw', 'in', chunk).returning(['raw', 'is_news']),
  );
  const retried = await inChunks(
    taken.map(({ raw }) => raw),
    (chunk) => db.deleteFrom('set_aside').where('raw', 'in', chunk).returning(['raw', 'is_news']),
  );
  if (taken.length > 0) await writeMeta(db, MOVED_AT_KEY, (await hasBacklog(db)) ? String(Date.now()) : null);
  // Mail that arrived live and was set aside still owes its events, whatever has it read again.
  const live = new Set([...taken, ...retried].flatMap(({ raw, is_news }) => (is_news ? raw : [])));
  return new Map(taken.map(({ raw }) => [raw, { isNews: live.has(raw) }]));
}

/** Records mails that could not be indexed, with the reason. Their raw bytes are kept. */
export function setAside(
  db: Database,
  mails: { raw: number; reason: string; isNews?: boolean }[],
): Promise<void> {
  return insertMissingRows(
    db,
    'set_aside',
    mails.map(({ raw, reason, isNews }) => ({ raw, reason, is_news: bit(isNews) })),
  );
}

export function listSetAside(db: Database, limit: number, among?: number[]) {
  return db
    .selectFrom('set_aside')
    .select(['raw', 'reason'])
    .select((eb) =>
      eb
        .selectFrom('receipts')
        .select('origin')
        .whereRef('receipts.raw', '=', 'set_aside.raw')
        .limit(1)
        .as('origin'),
    )
    .$if(among !== undefined, (query) => query.where('raw', 'in', among ?? []))
    .orderBy('raw', 'desc')
    .limit(limit)
    .execute();
}

export async function countRows(
  db: Database,
  table: 'pending' | 'set_aside' | 'messages' | 'series' | 'raw_mails' | 'unsettled',
): Promise<number> {
  const row = await db
    .selectFrom(table)
    .select((eb) => eb.fn.countAll<number>().as('count'))
    .executeTakeFirstOrThrow();
  return row.count;
}

/** The next stored mails by id, with their sizes. One that has no receipt was withdrawn. */
export function listRawAfter(db: Database, after: number, limit: number) {
  return db
    .selectFrom('raw_mails')
    .select(['id', 'size'])
    .where('id', '>', after)
    .where((eb) => eb.exists(eb.selectFrom('receipts').select('raw').whereRef('raw', '=', 'id')))
    .orderBy('id')
    .limit(limit)
    .execute();
}

export function listAllSetAside(db: Database) {
  return db
    .selectFrom('set_aside')
    .innerJoin('raw_mails', 'raw_mails.id', 'raw')
    .select(['id', 'size'])
    .orderBy('id')
    .execute();
}

export async function lastRawId(db: Database): Promise<number> {
  const row = await db
    .selectFrom('raw_mails')
    .select((eb) => eb.fn.max('id').as('id'))
    .executeTakeFirst();
  return row?.id ?? 0;
}

/** Tells which of these raw mails are shown and which were set aside. */
export async function loadOutcomes(db: Database, ids: number[]) {
  const shown = await inChunks(ids, (chunk) =>
    db.selectFrom('messages').select('id').where('id', 'in', chunk),
  );
  const aside = await inChunks(ids, (chunk) =>
    db.selectFrom('set_aside').select('raw').where('raw', 'in', chunk),
  );
  return { shown: new Set(shown.map(({ id }) => id)), setAside: new Set(aside.map(({ raw }) => raw)) };
}
