import { sql, type SqlBool } from 'kysely';
import { inChunks, insertMissingRows } from '../chunks.ts';
import type { Database } from '../schema.ts';
import type { Method, VerificationRow } from './schema.ts';

/** Written out, so that the partial index serves it. */
const IS_UNSUSPECTED = sql<SqlBool>`standing <> 'suspect'`;

export function loadVerifications(db: Database, raws: Iterable<number>): Promise<VerificationRow[]> {
  return inChunks(raws, (chunk) => db.selectFrom('verifications').selectAll().where('raw', 'in', chunk));
}

const selectOfSender = (db: Database, sender: string, method: Method) =>
  db
    .selectFrom('verifications')
    .where('sender', '=', sender)
    .where('method', '=', method)
    .where(IS_UNSUSPECTED);

/** The results of the sender's latest copies before this one on its lists, leaving out the suspect ones. */
export async function loadEarlierResults(
  db: Database,
  { raw, sender, method }: VerificationRow,
  limit: number,
) {
  const rows = await selectOfSender(db, sender, method)
    .select('result')
    .where('raw', '<', raw)
    .where(
      sql<SqlBool>`exists (select 1 from receipts as theirs join receipts as own on own.list = theirs.list
        where theirs.raw = verifications.raw and own.raw = ${raw})`,
    )
    .orderBy('raw', 'desc')
    .limit(limit)
    .execute();
  return rows.map(({ result }) => result);
}

export async function hasOtherMailWith(db: Database, key: string, messageId: string): Promise<boolean> {
  const query = db
    .selectFrom('verifications')
    .select('raw')
    .where('key', '=', key)
    .where('result', '=', 'pass');
  return (await query.where('message_id', '<>', messageId).limit(1).execute()).length > 0;
}

/** How a sender has used each patatt key, the latest first. */
export function loadKeyUses(db: Database, sender: string, limit: number) {
  return selectOfSender(db, sender, 'patatt')
    .select(({ fn }) => [
      'key',
      fn.min('raw').as('firstCopy'),
      fn.min('arrived').as('since'),
      fn.countAll<number>().filterWhere('result', '=', 'pass').as('passes'),
    ])
    .where('key', 'is not', null)
    .groupBy('key')
    .orderBy(sql`max(raw)`, 'desc')
    .limit(limit)
    .execute();
}

export async function loadRepositoryKeys(db: Database, address: string): Promise<string[]> {
  const rows = await db.selectFrom('repository_keys').select('key').where('address', '=', address).execute();
  return rows.map(({ key }) => key);
}

export async function hasMailBefore(db: Database, sender: string, raw: number): Promise<boolean> {
  const query = db
    .selectFrom('messages')
    .select('id')
    .where('sender', '=', sender)
    .where(sql`id + 0`, '<', raw);
  return (await query.limit(1).execute()).length > 0;
}

const passNewKeys = (db: Database) =>
  db.updateTable('verifications').set({ result: 'pass' }).where('result', '=', 'new-key').returning('raw');

/** Has the sound signatures of a key pass, and returns their copies. */
export async function trustKey(db: Database, sender: string, key: string): Promise<number[]> {
  const rows = await passNewKeys(db).where('key', '=', key).where('sender', '=', sender).execute();
  return rows.map(({ raw }) => raw);
}

/** Does the same for the keys that repositories name. */
export async function trustRepositoryKeys(db: Database): Promise<number[]> {
  const isNamed = sql<SqlBool>`(sender, key) in (select address, key from repository_keys)`;
  return (await passNewKeys(db).where(isNamed).execute()).map(({ raw }) => raw);
}

export async function setStanding(db: Database, raws: number[], standing: VerificationRow['standing']) {
  await inChunks(raws, (chunk) =>
    db.updateTable('verifications').set({ standing }).where('raw', 'in', chunk),
  );
}

export function addDueVerifications(db: Database, raws: number[], due: number): Promise<void> {
  return insertMissingRows(
    db,
    'due_verifications',
    raws.map((raw) => ({ raw, tries: 0, due })),
  );
}

export function loadDueVerifications(db: Database, raws: number[]) {
  return inChunks(raws, (chunk) =>
    db
      .selectFrom('due_verifications')
      .innerJoin('raw_mails', 'raw_mails.id', 'raw')
      .select(['raw', 'tries', 'received', 'sha256', 'compressed'])
      .where('raw', 'in', chunk),
  );
}

/** Mail that is pending is checked as it is indexed. */
export async function listDueVerifications(db: Database, now: number, limit: number): Promise<number[]> {
  const rows = await db
    .selectFrom('due_verifications')
    .select('raw')
    .where('due', '<=', now)
    .where('raw', 'not in', db.selectFrom('pending').select('raw'))
    .orderBy('due')
    .limit(limit)
    .execute();
  return rows.map(({ raw }) => raw);
}

export async function postponeVerification(db: Database, raw: number, tries: number, due: number) {
  await db.updateTable('due_verifications').set({ tries, due }).where('raw', '=', raw).execute();
}

export async function deleteDueVerifications(db: Database, raws: number[]): Promise<void> {
  await inChunks(raws, (chunk) => db.deleteFrom('due_verifications').where('raw', 'in', chunk));
}
