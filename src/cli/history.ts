import { requireMail } from '../archive/read/mail.ts';
import type { HistoryEntry } from '../archive/tracking/history-entry.ts';
import { readHistory } from '../archive/tracking/history.ts';
import { printItems } from '../terminal/listing.ts';
import { withExistingStore } from './with-store.ts';

function countMails({ mailCount, remainingCount, undone }: HistoryEntry): string | number {
  const count = undone ? mailCount - remainingCount : remainingCount;
  return count === mailCount ? count : `${count} of ${mailCount}`;
}

export default async function history(
  messageId: string,
  options: { series?: boolean; json?: boolean },
): Promise<void> {
  const entries = await withExistingStore(async ({ read: db }) =>
    readHistory(db, await requireMail(db, messageId), options.series),
  );
  await printItems(entries, options, 'Nobody has set anything on this mail.', (entry) => ({
    ACTION: entry.action,
    DATE: entry.date,
    BY: entry.by,
    DID: entry.undone ? `${entry.text} (undone by ${entry.undone.by})` : entry.text,
    MAILS: countMails(entry),
    NOTE: entry.note?.replace(/\s+/g, ' ') ?? '',
  }));
}
