import { formatCount } from '../archive/phrases/count.ts';
import { readRaw } from '../archive/read/mail.ts';
import { streamRecords } from '../archive/read/records.ts';
import { parseListQuery } from '../archive/search/search.ts';
import { mboxEntry } from '../mail/mboxrd.ts';
import { SettingError } from '../settings/error.ts';
import { findOtherCopies } from '../store/ingest/raw-mails.ts';
import { loadListNames } from '../store/read/lists.ts';
import { findAll } from '../store/search/matching.ts';
import { printBytes, printJson, warn } from '../terminal/terminal.ts';
import { withExistingStore } from './with-store.ts';

interface ExportOptions {
  list?: string;
  query?: string;
  format: 'jsonl' | 'mbox';
  allCopies?: boolean;
}

export default async function exportArchive({
  list,
  query,
  format,
  allCopies,
}: ExportOptions): Promise<void> {
  if (allCopies && format !== 'mbox') throw new SettingError('--all-copies', 'it needs --format mbox');
  const filter = parseListQuery(query ?? '', list);
  await withExistingStore(async (store) => {
    const lists = await loadListNames(store.read);
    if (list !== undefined && !lists.includes(list))
      throw new SettingError(
        '--list',
        `the archive has no list "${list}"; it has: ${lists.join(', ') || 'none'}`,
      );
    if (format === 'jsonl') {
      for await (const record of streamRecords(store.read, await findAll(store, filter)))
        await printJson(record);
      return;
    }
    const { ids, others } = await store.snapshot(async (read) => {
      // Both queries share a snapshot. Otherwise both would miss a mail that is indexed between them.
      const shown = await findAll({ ...store, read }, filter);
      return {
        ids: shown,
        others: await findOtherCopies(read, shown, query === undefined ? { list } : null),
      };
    });
    // The shown copy goes first, so that an import of this file shows it too.
    for (const id of allCopies ? [...ids, ...others] : ids)
      await printBytes(mboxEntry(await readRaw(store.read, id)));
    if (!allCopies && others.length > 0)
      warn(
        `left out ${formatCount(others.length, 'mail')} that repeat a Message-ID, wait to be indexed or were set aside; --all-copies includes them`,
      );
  });
}
