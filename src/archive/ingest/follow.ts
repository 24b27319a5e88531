import type { Logger } from 'pino';
import { Header } from '../../mail/header.ts';
import { identifyLists, type ListIdentity } from '../../mail/list-identity.ts';
import type { MailboxLedger } from '../../sources/imap/imap-source.ts';
import type { Store } from '../../store/dialect/dialect.ts';
import { countSkipped, loadMailbox, rewindMailbox, saveMailbox } from '../../store/ingest/mailboxes.ts';
import { accept, prepare, type Delivery } from './accept.ts';

/** An idle mailbox is not worth a write for each poll. */
const SYNC_NOTE_INTERVAL_MS = 10_000;

function listsOf(raw: Buffer, lists: ListIdentity[]): string[] | string {
  try {
    return identifyLists(new Header(raw), lists);
  } catch {
    // It cannot be shown to be list mail, so it may be private.
    return 'unreadable-header';
  }
}

/** Connects one mailbox to the archive. `onAccepted` is called when there is new mail to index. */
export function mailboxLedger(
  store: Store,
  name: string,
  lists: ListIdentity[],
  log: Logger,
  onAccepted: () => void,
): MailboxLedger {
  let quietUntil = 0;
  let notedAt = 0;
  return {
    async resume(uidValidity, uidNext) {
      const known = await loadMailbox(store.read, name);
      if (known?.uid_validity === uidValidity) {
        quietUntil = known.quiet_until;
        return known.uid;
      }
      // After a finished first sync, whatever a rescan finds that is not a duplicate is news.
      const isFirstSync = !known?.uid_validity || (known.synced_at === null && known.uid < known.quiet_until);
      quietUntil = isFirstSync ? uidNext - 1 : 0;
      if (known?.uid_validity) log.warn({ uidValidity }, 'UIDVALIDITY changed; reading the mailbox again');
      return store.write(async (db) => {
        const now = await loadMailbox(db, name);
        // Another poller was first, and its position stands.
        if (now?.uid_validity === uidValidity) quietUntil = now.quiet_until;
        else await rewindMailbox(db, name, { uid_validity: uidValidity, quiet_until: quietUntil });
        return now?.uid_validity === uidValidity ? now.uid : 0;
      });
    },

    async accept(from, { mails, withheld, lastUid }) {
      const deliveries: Delivery[] = [];
      const skipped = Array.from({ length: withheld }, () => 'not-sent-by-server');
      for (const mail of mails) {
        const found = listsOf(mail.raw, lists);
        if (typeof found === 'string') skipped.push(found);
        else deliveries.push({ ...mail, lists: found, notify: mail.uid > quietUntil });
      }
      const prepared = await prepare(store.read, deliveries);
      await store.write(async (db) => {
        await accept(db, prepared);
        const cursor = await loadMailbox(db, name);
        // A rescan or another poller moved the cursor meanwhile, and its position stands.
        if (cursor?.uid !== from.uid || cursor.uid_validity !== from.uidValidity) return;
        await countSkipped(db, name, skipped);
        await saveMailbox(db, name, { uid: lastUid, error: null });
      });
      log.info({ accepted: deliveries.length, skipped: skipped.length, uid: lastUid }, 'fetched mail');
      onAccepted();
    },

    async caughtUp() {
      if (Date.now() - notedAt < SYNC_NOTE_INTERVAL_MS) return;
      if (notedAt === 0) log.info('following the mailbox');
      notedAt = Date.now();
      await store.write((db) => saveMailbox(db, name, { synced_at: notedAt, error: null }));
    },

    async failed(reason, retryMs) {
      notedAt = 0;
      log.error({ reason, retryMs }, 'cannot follow the mailbox');
      // When the archive itself is the trouble, the log line above is all that can be written.
      await store.write((db) => saveMailbox(db, name, { error: reason })).catch(() => undefined);
    },
  };
}
