import type { Store } from '../../store/dialect/dialect.ts';
import { loadMailboxes } from '../../store/ingest/sources.ts';
import { countRows, listSetAside, readBacklogIdleSeconds } from '../../store/ingest/pending.ts';
import { readMeta } from '../../store/meta.ts';
import type { Database } from '../../store/schema.ts';
import { listWebhooks } from '../notifications/webhooks.ts';
import { skippedOf, unfetchedOf } from '../follows/cursor.ts';
import { listFollows } from '../follows/follows.ts';
import { describeSync } from '../follows/read-source.ts';
import { countOutdated } from '../index/catch-up.ts';
import { listSkippedMail } from '../ingest/screen.ts';
import { listRepositories } from '../repositories/repositories.ts';
import { summariseWithdrawals } from '../withdrawals/decide.ts';
import { isReindexing } from './reindex.ts';
import { summariseWithheld } from '../moderation/withheld.ts';

const SET_ASIDE_SHOWN = 20;

async function describeMailboxes(db: Database) {
  const followed = (await loadMailboxes(db)).filter(({ is_followed }) => is_followed);
  return followed.map((mailbox) => ({
    name: mailbox.url,
    uid: mailbox.position,
    ...describeSync(mailbox),
    skipped: skippedOf(mailbox),
    unsent: unfetchedOf(mailbox).map(({ position }) => position),
  }));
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
    withheld: await summariseWithheld(db),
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
