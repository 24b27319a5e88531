import type { Insertable, Selectable } from 'kysely';
import { bit, type Database, type Schema } from '../schema.ts';

export type SourceRow = Selectable<Schema['sources']>;
/** A source without its state, which can be large. */
export type SourceSummary = Omit<SourceRow, 'state'>;
type SourceKey = Pick<SourceRow, 'id'> | Pick<SourceRow, 'list' | 'url'>;

// prettier-ignore
const SUMMARY_COLUMNS = [
  'id', 'kind', 'list', 'url', 'manifest_url', 'since', 'is_followed', 'generation', 'position', 'history_end',
  'history_ended_at', 'unfetched', 'skipped', 'mirror_bytes', 'synced_at', 'tried_at', 'failures', 'retry_at', 'error',
  'cannot_store',
] as const;

const summaries = (db: Database) => db.selectFrom('sources').select(SUMMARY_COLUMNS);

export function loadFollows(db: Database): Promise<SourceSummary[]> {
  return summaries(db).where('kind', '<>', 'imap').orderBy('id').execute();
}

export function loadMailboxes(db: Database): Promise<SourceSummary[]> {
  return summaries(db).where('kind', '=', 'imap').orderBy('url').execute();
}

export function loadSource(db: Database, key: SourceKey): Promise<SourceRow | undefined> {
  return db
    .selectFrom('sources')
    .selectAll()
    .where((eb) => eb.and(key))
    .executeTakeFirst();
}

export function insertSource(db: Database, source: Insertable<Schema['sources']>): Promise<SourceRow> {
  return db.insertInto('sources').values(source).returningAll().executeTakeFirstOrThrow();
}

/** Tells whether there is such a source. */
export async function updateSource(db: Database, key: SourceKey, change: Partial<SourceRow>) {
  const update = db.updateTable('sources').set(change);
  return !!(await update
    .where((eb) => eb.and(key))
    .returning('id')
    .executeTakeFirst());
}

export async function deleteSource(db: Database, id: number): Promise<void> {
  await db.deleteFrom('sources').where('id', '=', id).execute();
}

export const mailboxKey = (name: string) => ({ list: '', url: name });

/** A mailbox is named in the settings, and gets its row when there is first something to save. */
export async function saveMailbox(db: Database, name: string, change: Partial<SourceRow>): Promise<void> {
  if (!(await updateSource(db, mailboxKey(name), change)))
    await insertSource(db, { ...change, ...mailboxKey(name), kind: 'imap' });
}

/** Marks these mailboxes as followed, and all others as no longer followed. */
export async function setFollowedMailboxes(db: Database, names: string[]): Promise<void> {
  for (const { id, url } of await loadMailboxes(db))
    await updateSource(db, { id }, { is_followed: bit(names.includes(url)) });
}
