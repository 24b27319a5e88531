import { countRows, listSetAside } from '../../store/ingest/pending.ts';
import { listMailboxes } from '../../store/ingest/mailboxes.ts';
import type { Database } from '../../store/schema.ts';
import { listRepositories } from '../landing/repositories.ts';
import { isReindexing } from './reindex.ts';
import { listSubscriptions } from '../events/webhooks.ts';
import { toIso } from '../read/time.ts';

const SET_ASIDE_SHOWN = 20;

export async function readStatus(db: Database) {
  return {
    messages: await countRows(db, 'messages'),
    series: await countRows(db, 'series'),
    backlog: await countRows(db, 'pending'),
    reindexing: await isReindexing(db),
    setAside: { count: await countRows(db, 'set_aside'), latest: await listSetAside(db, SET_ASIDE_SHOWN) },
    mailboxes: (await listMailboxes(db)).map(({ name, uid, synced_at, error, skipped }) => ({
      name,
      uid,
      lastSync: toIso(synced_at),
      lagSeconds: synced_at === null ? null : Math.round((Date.now() - synced_at) / 1000),
      error,
      skipped,
    })),
    repositories: await listRepositories(db),
    webhooks: await listSubscriptions(db),
  };
}

export type Status = Awaited<ReturnType<typeof readStatus>>;
