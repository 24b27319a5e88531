import type { Store } from '../../store/dialect/dialect.ts';
import { listMailboxes } from '../../store/ingest/mailboxes.ts';
import { countRows, listSetAside, readBacklogIdleSeconds } from '../../store/ingest/pending.ts';
import { readMeta } from '../../store/meta.ts';
import type { Database } from '../../store/schema.ts';
import { listWebhooks } from '../notifications/webhooks.ts';
import { listFollows } from '../follows/follows.ts';
import { countOutdated } from '../index/catch-up.ts';
import { listSkippedMail } from '../ingest/screen.ts';
import { unsentOf } from '../ingest/unsent.ts';
import { listRepositories } from '../repositories/repositories.ts';
import { toIso } from '../phrases/time.ts';
import { summariseWithdrawals } from '../withdrawals/decide.ts';
import { isReindexing } from './reindex.ts';

const SET_ASIDE_SHOWN = 20;

async function describeMailboxes(db: Database) {
  const followed = (await listMailboxes(db)).filter(({ is_followed }) => is_followed);
  return followed.map((mailbox) => {
    const { name, uid, synced_at, error, skipped } = mailbox;
    const unsent = unsentOf(mailbox);
    return {
      name,
      uid,
      lastSync: toIso(synced_at),
      lagSeconds: synced_at === null ? null : Math.round((Date.now() - synced_at) / 1000),
      error: error ?? unsent[0]?.reason ?? null,
      skipped,
      unsent: unsent.map(({ position }) => position),
    };
  });
}

export async function readStatus(db: Database) {
  return {
    messages: await countRows(db, 'messages'),
    series: await countRows(db, 'series'),
    backlog: await countRows(db, 'pending'),
    backlogIdleSeconds: await readBacklogIdleSeconds(db, Date.now()),
    reindexing: await isReindexing(db),
    outdated: await countOutdated(db),
    setAside: { count: await countRows(db, 'set_aside'), latest: await listSetAside(db, SET_ASIDE_SHOWN) },
    mailboxes: await describeMailboxes(db),
    skipped: await listSkippedMail(db),
    withdrawals: await summariseWithdrawals(db),
    follows: await listFollows(db),
    repositories: await listRepositories(db),
    webhooks: await listWebhooks(db),
  };
}

export type ArchiveStatus = Awaited<ReturnType<typeof readStatus>>;

/** Fails when the database does not answer a query. */
export async function pingDatabase(store: Store): Promise<void> {
  await readMeta(store.read, 'format');
}
