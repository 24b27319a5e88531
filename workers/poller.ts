import type { Logger } from 'pino';
import { pollMailbox } from '../src/archive/follows/poll-mailbox.ts';
import type { Settings } from '../src/settings/settings.ts';
import { ImapSource } from '../src/sources/imap/imap-source.ts';
import type { Store } from '../src/store/dialect/dialect.ts';
import { setFollowedMailboxes } from '../src/store/ingest/sources.ts';

/** Polls each mailbox on its own, so that a broken one holds up no other. Returns a function that stops all. */
export function startPoller(
  store: Store,
  { mailboxes, keepsNoArchive }: Settings,
  log: Logger,
  onAccepted: () => void,
): () => Promise<void> {
  const names = mailboxes.map(({ name }) => name);
  const recording = store
    .write((db) => setFollowedMailboxes(db, names))
    .catch((err: unknown) => log.error({ err }, 'cannot record which mailboxes are followed'));
  const polls = mailboxes.map((mailbox) => {
    const stopping = new AbortController();
    const options = {
      lists: mailbox.lists,
      keepsNoArchive,
      log: log.child({ mailbox: mailbox.name }),
      onAccepted,
      signal: stopping.signal,
    };
    return { stopping, done: pollMailbox(store, new ImapSource(mailbox), options) };
  });
  return async () => {
    for (const { stopping } of polls) stopping.abort();
    await Promise.all([recording, ...polls.map(({ done }) => done)]);
  };
}
