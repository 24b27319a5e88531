import { sql, type Expression, type SqlBool } from 'kysely';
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

/** The sender's later checks that failed without consequence, or that passed for the same text. */
export function loadLaterDoubts(
  db: Database,
  { raw, sender, method, key, message_id }: VerificationRow,
  limit: number,
) {
  return selectOfSender(db, sender, method)
    .selectAll()
    .where('raw', '>', raw)
    .where('standing', '=', 'plain')
    .where((eb) =>
      eb.or([
        eb('result', '=', 'fail'),
        eb.and([eb('result', '=', 'pass'), eb('key', '=', key), eb('message_id', '<>', message_id)]),
      ]),
    )
    .orderBy('raw')
    .limit(limit)
    .execute();
}

export async function markReplay(db: Database, { raw, method }: VerificationRow): Promise<void> {
  await db
    .updateTable('verifications')
    .set({ result: 'replay' })
    .where('raw', '=', raw)
    .where('method', '=', method)
    .execute();
}

export async function hasEarlierMailWith(
  db: Database,
  key: string,
  { raw, message_id }: Pick<VerificationRow, 'raw' | 'message_id'>,
): Promise<boolean> {
  const query = db
    .selectFrom('verifications')
    .select('raw')
    .where('key', '=', key)
    .where('result', '=', 'pass')
    .where('raw', '<', raw);
  return (await query.where('message_id', '<>', message_id).limit(1).execute()).length > 0;
}

/** How a sender has used each patatt key, the latest first. */
export function loadKeyUses(db: Database, sender: string, limit: number) {
  return selectOfSender(db, sender, 'patatt')
    .select(({ fn }) => [
      'key',
      fn.max('raw').as('lastCopy'),
      fn.countAll<number>().filterWhere('result', '=', 'pass').as('passes'),
    ])
    .where('key', 'is not', null)
    .groupBy('key')
    .orderBy(sql`max(raw)`, 'desc')
    .limit(limit)
    .execute();
}

/** The first copy that a sender signed with a key, even if it is suspect. */
export function findFirstUse(db: Database, sender: string, key: string) {
  return db
    .selectFrom('verifications')
    .select(['raw', 'arrived'])
    .where('key', '=', key)
    .where('sender', '=', sender)
    .orderBy('arrived')
    .orderBy('raw')
    .limit(1)
    .executeTakeFirst();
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

async function passNewKeys(db: Database, isTrusted: Expression<SqlBool>): Promise<number[]> {
  const rows = await db
    .updateTable('verifications')
    .set({ result: 'pass' })
    .where('result', '=', 'new-key')
    .where(isTrusted)
    .returning('raw')
    .execute();
  const raws = rows.map(({ raw }) => raw);
  await setStanding(db, raws, 'plain');
  return raws;
}

/** Has the sound signatures of a key pass, and returns their copies. */
export function trustKey(db: Database, sender: string, key: string): Promise<number[]> {
  return passNewKeys(db, sql`key = ${key} and sender = ${sender}`);
}

/** Does the same for the keys that repositories name. */
export function trustRepositoryKeys(db: Database): Promise<number[]> {
  return passNewKeys(db, sql`(sender, key) in (select address, key from repository_keys)`);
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
