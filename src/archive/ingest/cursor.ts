// A cursor says how far a followed source has been read. The `mailboxes` table stores it under IMAP's names.
import type { SourceBatch, SourceReader } from '../../sources/source.ts';
import type { Store } from '../../store/dialect/dialect.ts';
import type { MailboxRow } from '../../store/durable-schema.ts';
import { addSkippedCounts, loadMailbox, rewindMailbox, saveMailbox } from '../../store/ingest/mailboxes.ts';
import { inTransaction, type Transaction } from '../transaction.ts';
import { addUnsent, removeUnsent, unsentOf, type UnsentMail } from './unsent.ts';

/** What a mailbox's row says after any success. Another poller may have marked it as no longer followed. */
export const WORKING = { error: null, cannot_store: 0, is_followed: 1 } as const;

export interface Cursor {
  generation: number;
  position: number;
  /** Mail up to this position was there before the first sync, and causes no events. */
  historyEnd: number;
  unsent: UnsentMail[];
}

function toCursor(generation: number, mailbox: MailboxRow): Cursor {
  return { generation, position: mailbox.uid, historyEnd: mailbox.quiet_until, unsent: unsentOf(mailbox) };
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
    return { generation, position: 0, historyEnd, unsent: [] };
  });
}

/** Moves the cursor past a batch and counts what was skipped, unless a rescan or another poller has moved it. */
export async function advanceCursor(
  { db, now }: Transaction,
  name: string,
  from: Cursor,
  { position, unsentReason }: Omit<SourceBatch, 'mails'>,
  skipReasons: string[],
): Promise<void> {
  const stored = await loadMailbox(db, name);
  if (stored?.uid !== from.position || stored.uid_validity !== from.generation) return;
  await addSkippedCounts(db, name, skipReasons);
  if (unsentReason !== undefined) await addUnsent(db, name, position, unsentReason, now);
  else if (position <= from.position) await removeUnsent(db, name, position);
  await saveMailbox(db, name, { uid: Math.max(position, from.position), ...WORKING });
}
