import { group } from 'd3-array';
import type { Insertable } from 'kysely';
import { insertRows } from '../chunks.ts';
import type { Database, Schema } from '../schema.ts';

/** These are kept for each source, reason and list, so that private mail does not push a list's out of sight. */
const KEPT_OF_A_KIND = 3;
const KEPT_IN_ALL = 60;

export async function saveSkippedMails(db: Database, mails: Insertable<Schema['skipped_mails']>[]) {
  if (mails.length === 0) return;
  await insertRows(db, 'skipped_mails', mails);
  const all = await loadSkippedMails(db);
  const kinds = group(all, ({ source, reason, list_id }) => JSON.stringify([source, reason, list_id]));
  const recent = [...kinds.values()].flatMap((same) => same.slice(-KEPT_OF_A_KIND).map(({ id }) => id));
  const kept = recent.sort((a, b) => a - b).slice(-KEPT_IN_ALL);
  await db.deleteFrom('skipped_mails').where('id', 'not in', kept).execute();
}

export function loadSkippedMails(db: Database) {
  return db.selectFrom('skipped_mails').selectAll().orderBy('id').execute();
}

export async function deleteSkippedMails(db: Database, source: string): Promise<void> {
  await db.deleteFrom('skipped_mails').where('source', '=', source).execute();
}
