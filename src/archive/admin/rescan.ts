import type { Store } from '../../store/dialect/dialect.ts';
import { listMailboxes, rewindMailbox } from '../../store/ingest/mailboxes.ts';
import { BadInput } from '../errors.ts';
import { inTransaction } from '../transaction.ts';

/** Makes the poller read one mailbox, or all, again from the first mail. Returns their names. */
export function rescanMailboxes(store: Store, name: string | undefined): Promise<string[]> {
  return inTransaction(store, async ({ db }) => {
    const known = await listMailboxes(db);
    const chosen = known.filter((mailbox) => name === undefined || mailbox.name === name);
    if (chosen.length === 0) {
      const names = known.map((each) => each.name).join(', ') || 'none';
      throw new BadInput(`${name ?? 'rescan'}: no such mailbox has been read; the archive knows: ${names}`);
    }
    // What the rescan finds is old mail, and causes no events.
    for (const mailbox of chosen)
      await rewindMailbox(db, mailbox.name, { quiet_until: Math.max(mailbox.uid, mailbox.quiet_until) });
    return chosen.map((mailbox) => mailbox.name);
  });
}
