// The `meta` table holds single values about the archive itself, such as its format.
import type { Database } from './schema.ts';

/** Marks a backup that was opened as an archive, until it has been made fit to go on. */
export const IS_BACKUP_KEY = 'is-backup';

export async function readMeta(db: Database, key: string): Promise<string | undefined> {
  return (await db.selectFrom('meta').select('value').where('key', '=', key).executeTakeFirst())?.value;
}

/** Sets a value. Null deletes the key. */
export async function writeMeta(db: Database, key: string, value: string | null): Promise<void> {
  await db.deleteFrom('meta').where('key', '=', key).execute();
  if (value !== null) await db.insertInto('meta').values({ key, value }).execute();
}
