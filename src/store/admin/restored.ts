// An archive that goes on from a backup cannot know what the original did afterwards.
import type { Store } from '../dialect/dialect.ts';
import { IS_BACKUP_KEY, readMeta, writeMeta } from '../meta.ts';
import type { Database } from '../schema.ts';
import { serialTables } from './tables.ts';

/**
 * No archive gives out ids of one kind this fast. As the gap grows evenly with time, archives that are restored from
 * the same backup, or from backups of each other, also stay apart.
 */
const IDS_PER_MS = 10;
const SKIPPED_AT_KEY = 'ids-skipped-at';
/** No client keeps the ids of these, and search relies on those of mails being dense. */
const DENSE_TABLES = ['raw_mails', 'commits'];

type Skip = (db: Database, gap: number) => Promise<void>;
const otherCounters: Skip[] = [];

/** For ids that a plug-in counts up itself. */
export function addCounter(skip: Skip): void {
  otherCounters.push(skip);
}

/** Zero if the archive was never restored. */
export async function lastRestoreTime(db: Database): Promise<number> {
  return Number((await readMeta(db, SKIPPED_AT_KEY)) ?? 0);
}

/** A time at which the archive had given out no more ids than its counters say. */
async function lastKnownTime(db: Database): Promise<number | undefined> {
  const times = [await lastRestoreTime(db)];
  const mail = await db.selectFrom('raw_mails').select('received').orderBy('id', 'desc').limit(1).execute();
  times.push(...mail.map(({ received }) => received));
  for (const table of ['events', 'actions', 'tokens', 'webhooks'] as const) {
    const rows = await db.selectFrom(table).select('created').orderBy('id', 'desc').limit(1).execute();
    times.push(...rows.map(({ created }) => created));
  }
  return Math.max(...times) || undefined;
}

/** Skips as many ids as the original could have given out. */
async function skipLostIds(db: Database, store: Store): Promise<void> {
  const now = Date.now();
  // A clock that is behind the original's is wrong by an unknown time, for which the difference stands in.
  const gap = IDS_PER_MS * Math.abs(now - ((await lastKnownTime(db)) ?? now));
  if (gap === 0) return;
  for (const table of serialTables().filter((name) => !DENSE_TABLES.includes(name)))
    await store.continueSerial(db, table, (await store.lastSerial(db, table)) + gap);
  for (const skip of otherCounters) await skip(db, gap);
  await writeMeta(db, SKIPPED_AT_KEY, String(now));
}

export async function resumeFromBackup(db: Database, store: Store): Promise<void> {
  await skipLostIds(db, store);
  // Their users may have signed out.
  await db.deleteFrom('sessions').execute();
  // They may have been used.
  await db.updateTable('mailed_links').set({ sha256: null, due: null }).execute();
  // Their commands may have been carried out and undone.
  await db.deleteFrom('unread_replies').execute();
  await db
    .updateTable('mail_commands')
    .set({ status: 'refused', reason: 'the archive was restored from a backup before it was carried out' })
    .where('status', 'in', ['ready', 'unconfirmed'])
    .execute();
  await writeMeta(db, IS_BACKUP_KEY, null);
}
