// A Message-ID can come back with the content that was withdrawn, or with another.
import { group } from 'd3-array';
import { hasRows } from '../../store/admin/tables.ts';
import { loadReceipts } from '../../store/ingest/receipts.ts';
import { loadShownCopies, loadWithdrawals } from '../../store/ingest/withdrawals.ts';
import type { Database } from '../../store/schema.ts';
import { retireChecks } from '../../store/tracking/checks.ts';
import type { ExtractedMail } from '../parse/extract.ts';

/** Runs `change`, and retires the checks of each of these mails that then shows other content than CI has tested. */
export async function retiringChecks(db: Database, messageIds: string[], change: () => Promise<void>) {
  const dormant = (await loadWithdrawals(db, 'message_id', messageIds)).filter(({ was_shown }) => was_shown);
  const before = new Map(
    [...dormant, ...(await loadShownCopies(db, messageIds))].map((copy) => [copy.message_id, copy]),
  );
  await change();
  for (const { message_id, raw, content_hash } of await loadShownCopies(db, messageIds)) {
    const tested = before.get(message_id);
    if (tested && tested.raw !== raw && tested.content_hash !== content_hash)
      await retireChecks(db, message_id);
  }
}

/**
 * Finds the Message-IDs among these that a source has ever withdrawn, and the copies that bring the same mail back to
 * the same list, which is no news.
 */
export async function findWithdrawnBefore(db: Database, extracts: ExtractedMail[]) {
  const messageIds = (await hasRows(db, 'withdrawals')) ? extracts.map(({ facts }) => facts.messageId) : [];
  const rows = await loadWithdrawals(db, 'message_id', messageIds);
  const rowsOf = group(rows, ({ message_id }) => message_id);
  const known = extracts.filter(({ facts }) => rowsOf.has(facts.messageId));
  const receipts = await loadReceipts(
    db,
    known.map(({ id }) => id),
  );
  const listsOf = group(receipts, ({ raw }) => raw);
  const returning = known.filter(({ id, facts, contentHash }) =>
    rowsOf
      .get(facts.messageId)
      ?.some(
        ({ raw, list, content_hash }) =>
          (raw === id || content_hash === contentHash) && listsOf.get(id)?.some((each) => each.list === list),
      ),
  );
  return { messageIds: known.map(({ facts }) => facts.messageId), returning: new Set(returning) };
}
