// A cursor says how far a followed source has been read. The `mailboxes` table stores it under IMAP's names.
import type { SourceReader } from '../../sources/source.ts';
import type { Store } from '../../store/dialect/dialect.ts';
import type { MailboxRow } from '../../store/durable-schema.ts';
import { addSkippedCounts, loadMailbox, rewindMailbox, saveMailbox } from '../../store/ingest/mailboxes.ts';
import { inTransaction, type Transaction } from '../transaction.ts';

export interface Cursor {
  generation: number;
  position: number;
  /** Mail up to this position was there before the first sync, and causes no events. */
  historyEnd: number;
}

function toCursor(generation: number, { uid, quiet_until }: MailboxRow): Cursor {
  return { generation, position: uid, historyEnd: quiet_until };
}

/** Returns the cursor to read from. A source that is new, or has renumbered its mail, is read from its start. */
export async function resumeCursor(
  store: Store,
  name: string,
  { generation, newestPosition }: SourceReader,
  onRenumbered: () => void,
): Promise<Cursor> {
  const known = await loadMailbox(store.read, name);
  if (known?.uid_validity === generation) return toCursor(generation, known);
  if (known?.uid_validity) onRenumbered();
  // Once a first sync has finished, any mail that is not a duplicate logs events.
  const isFirstSync = !known?.uid_validity || (known.synced_at === null && known.uid < known.quiet_until);
  const historyEnd = isFirstSync ? newestPosition : 0;
  return inTransaction(store, async ({ db }) => {
    const current = await loadMailbox(db, name);
    // Another poller got here first, so its cursor is kept.
    if (current?.uid_validity === generation) return toCursor(generation, current);
    await rewindMailbox(db, name, { uid_validity: generation, quiet_until: historyEnd });
    return { generation, position: 0, historyEnd };
  });
}

/** Moves the cursor past a batch and counts what was skipped, unless a rescan or another poller has moved it. */
export async function advanceCursor(
  { db }: Transaction,
  name: string,
  from: Cursor,
  position: number,
  skipReasons: string[],
): Promise<void> {
  const stored = await loadMailbox(db, name);
  if (stored?.uid !== from.position || stored.uid_validity !== from.generation) return;
  await addSkippedCounts(db, name, skipReasons);
  await saveMailbox(db, name, { uid: position, error: null });
}
