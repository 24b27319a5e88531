import { countRows, listSetAside } from '../store/ledger.ts';
import { listMailboxes } from '../store/mailboxes.ts';
import type { Database } from '../store/schema.ts';

const SET_ASIDE_SHOWN = 20;

export async function readStatus(db: Database) {
  return {
    messages: await countRows(db, 'messages'),
    series: await countRows(db, 'series'),
    backlog: await countRows(db, 'pending'),
    setAside: { count: await countRows(db, 'set_aside'), latest: await listSetAside(db, SET_ASIDE_SHOWN) },
    mailboxes: (await listMailboxes(db)).map(({ name, uid, synced_at, error, skipped }) => ({
      name,
      uid,
      lastSync: synced_at === null ? null : new Date(synced_at).toISOString(),
      lagSeconds: synced_at === null ? null : Math.round((Date.now() - synced_at) / 1000),
      error,
      skipped,
    })),
  };
}

export type Status = Awaited<ReturnType<typeof readStatus>>;
