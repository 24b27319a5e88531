import { dropMessages } from '../../store/index/messages.ts';
import type { MessageRow } from '../../store/schema.ts';
import { replaceDelegates } from '../../store/tracking/delegates.ts';
import { forgetPatches } from '../landing/match-patches.ts';
import type { Transaction } from '../transaction.ts';
import { reassemble } from './reassemble.ts';

/** Deletes all that was derived from these mails, and assembles their threads without them. */
export async function dropMails(tx: Transaction, mails: MessageRow[]): Promise<void> {
  const ids = mails.map(({ id }) => id);
  await dropMessages(tx.db, tx.fullText, ids);
  await replaceDelegates(
    tx.db,
    mails.map(({ message_id }) => message_id),
    [],
  );
  await reassemble(tx.db, [], mails);
  await forgetPatches(tx, ids);
}
