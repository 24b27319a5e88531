import { formatCount } from '../archive/phrases/count.ts';
import { exportMbox, exportRecords, UnknownList, type Selection } from '../archive/search/export.ts';
import { SettingError } from '../settings/error.ts';
import { printBytes, printJson, warn } from '../terminal/terminal.ts';
import { withExistingStore } from './with-store.ts';

interface ExportOptions extends Selection {
  format: 'jsonl' | 'mbox';
  allCopies?: boolean;
}

export default async function exportArchive({
  format,
  allCopies,
  ...selection
}: ExportOptions): Promise<void> {
  if (allCopies && format !== 'mbox') throw new SettingError('--all-copies', 'it needs --format mbox');
  await withExistingStore(async (store) => {
    if (format === 'jsonl') {
      for await (const record of exportRecords(store, selection)) await printJson(record);
      return;
    }
    const { entries, leftOut } = await exportMbox(store, selection, allCopies);
    for await (const entry of entries) await printBytes(entry);
    if (leftOut > 0)
      warn(
        `left out ${formatCount(leftOut, 'mail')} that repeat a Message-ID, wait to be indexed or were set aside; --all-copies includes them`,
      );
  }).catch((error: unknown) => {
    throw error instanceof UnknownList ? new SettingError('--list', error.message) : error;
  });
}
