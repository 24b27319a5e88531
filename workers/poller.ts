import type { Logger } from 'pino';
import { followSource } from '../src/archive/ingest/follow.ts';
import type { FollowedMailbox } from '../src/settings/mailbox.ts';
import { ImapSource } from '../src/sources/imap/imap-source.ts';
import type { Store } from '../src/store/dialect/dialect.ts';

/** Follows each mailbox on its own, so that a broken one holds up no other. Returns a function that stops all. */
export function startPoller(
  store: Store,
  mailboxes: FollowedMailbox[],
  log: Logger,
  onAccepted: () => void,
): () => Promise<void> {
  const followers = mailboxes.map((mailbox) => {
    const stopping = new AbortController();
    const options = {
      lists: mailbox.lists,
      log: log.child({ mailbox: mailbox.name }),
      onAccepted,
      signal: stopping.signal,
    };
    return { stopping, done: followSource(store, new ImapSource(mailbox), options) };
  });
  return async () => {
    for (const { stopping } of followers) stopping.abort();
    await Promise.all(followers.map(({ done }) => done));
  };
}
