import { rollup } from 'd3-array';
import { deleteOwned } from '../../store/delete.ts';
import { dropMessages, loadRows } from '../../store/index/messages.ts';
import type { MessageRow } from '../../store/schema.ts';
import { forgetPatches } from '../landing/match-patches.ts';
import { markDependents } from '../settle/report-marks.ts';
import type { Transaction } from '../transaction.ts';
import { reassemble } from './reassemble.ts';

/** Deletes all that was derived from these mails, and assembles their threads without them. */
export async function dropMails(tx: Transaction, mails: MessageRow[]): Promise<void> {
  const ids = mails.map(({ id }) => id);
  await markDependents(tx.db, tx.marks(), mails);
  await dropMessages(tx.db, tx.fullText, ids);
  await deleteOwned(
    tx.db,
    'messageId',
    mails.map(({ message_id }) => message_id),
    { keepDurable: true },
  );
  await reassemble(tx, [], mails);
  await forgetPatches(tx, ids);
}

/** Call this while the mails are still in their series. */
export async function reportLeaving(tx: Transaction, mails: MessageRow[]): Promise<void> {
  const members = await loadRows(
    tx.db,
    'series',
    mails.flatMap(({ series }) => series ?? []),
  );
  const bySeries = rollup(
    members.sort((a, b) => a.id - b.id),
    (rows) => rows.map(({ message_id }) => message_id),
    ({ series }) => series,
  );
  tx.report(
    mails.map(({ message_id, series }) => ({
      type: 'left',
      messageId: message_id,
      fellows: bySeries.get(series) ?? [],
    })),
  );
}
