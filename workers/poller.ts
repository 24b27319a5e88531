import type { Logger } from 'pino';
import { mailboxLedger } from '../src/archive/ingest/follow.ts';
import type { FollowedMailbox } from '../src/settings/settings.ts';
import { followMailbox } from '../src/sources/imap/imap-source.ts';
import type { Store } from '../src/store/dialect/dialect.ts';

/** Follows each mailbox on its own, so that a broken one holds up no other. Returns the way to stop. */
export function startPoller(
  store: Store,
  mailboxes: FollowedMailbox[],
  log: Logger,
  onAccepted: () => void,
): () => Promise<void> {
  const followers = mailboxes.map((mailbox) => {
    const stopping = new AbortController();
    const ledger = mailboxLedger(
      store,
      mailbox.name,
      mailbox.lists,
      log.child({ mailbox: mailbox.name }),
      onAccepted,
    );
    return { stopping, done: followMailbox(mailbox, ledger, stopping.signal) };
  });
  return async () => {
    for (const { stopping } of followers) stopping.abort();
    await Promise.all(followers.map(({ done }) => done));
  };
}
