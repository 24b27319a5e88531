import type { Store } from '../../store/dialect/dialect.ts';
import { loadMailboxes, updateSource } from '../../store/ingest/sources.ts';
import { BadInput } from '../errors.ts';
import { rewind } from '../follows/cursor.ts';
import { inTransaction } from '../transaction.ts';

/** Makes the poller read one mailbox, or all, again from the first mail. Returns their names. */
export function rescanMailboxes(store: Store, name: string | undefined): Promise<string[]> {
  return inTransaction(store, async ({ db }) => {
    const known = await loadMailboxes(db);
    const chosen = known.filter((mailbox) => name === undefined || mailbox.url === name);
    if (chosen.length === 0) {
      const names = known.map((each) => each.url).join(', ') || 'none';
      throw new BadInput(`${name ?? 'rescan'}: no such mailbox has been read; the archive knows: ${names}`);
    }
    // What the rescan finds is old mail, and causes no events.
    for (const { id, url, position, history_end } of chosen)
      await updateSource(
        db,
        { id },
        { ...(await rewind(db, url)), history_end: Math.max(position, history_end ?? 0) },
      );
    return chosen.map((mailbox) => mailbox.url);
  });
}
