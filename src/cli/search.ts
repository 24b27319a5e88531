import type { Summary } from '../archive/records.ts';
import { search } from '../archive/search.ts';
import type { Order } from '../store/search.ts';
import { counted, printJson, printLines, table } from './terminal.ts';
import { withStore } from './with-store.ts';

const PAGE_SIZE = 1000;

function shorten(text: string, width: number): string {
  return text.length > width ? `${text.slice(0, width - 1)}…` : text;
}

function toRow({ date, from, kind, state, subject, messageId }: Summary): string[] {
  const sender = shorten(from.name ?? from.email ?? '', 22);
  return [date?.slice(0, 10) ?? '', kind, state ?? '', sender, shorten(subject ?? '', 90), messageId];
}

export default async function searchArchive(
  words: string[],
  options: { json?: boolean; limit: number; sort: Order },
): Promise<void> {
  await withStore(async (store) => {
    const request = { q: words.join(' '), order: options.sort, snippets: options.json ?? false };
    const rows = [['DATE', 'KIND', 'STATE', 'FROM', 'SUBJECT', 'MESSAGE-ID']];
    let cursor: string | undefined;
    let printed = 0;
    let total = 0;
    do {
      const page = await search(store, {
        ...request,
        cursor,
        limit: Math.min(PAGE_SIZE, options.limit - printed),
      });
      if (options.json) for (const item of page.items) await printJson(item);
      else rows.push(...page.items.map(toRow));
      printed += page.items.length;
      total = page.total;
      cursor = page.next ?? undefined;
    } while (cursor && printed < options.limit);

    if (rows.length > 1) await printLines(table(rows).join('\n'));
    if (printed < total)
      process.stderr.write(`${printed} of ${counted(total, 'mail')}; --limit shows more\n`);
    if (total === 0 && !options.json) process.stderr.write('No mail matches.\n');
  });
}
