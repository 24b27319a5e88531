import { asksForConflicts } from '../archive/bases/open-series.ts';
import { BadInput } from '../archive/errors.ts';
import { formatCount } from '../archive/phrases/count.ts';
import type { Summary } from '../archive/read/records.ts';
import { search } from '../archive/search/search.ts';
import type { Order } from '../query/tree.ts';
import { readStoreLocation } from '../settings/settings.ts';
import type { Store } from '../store/dialect/dialect.ts';
import { describeLocation } from '../store/open.ts';
import { loadListNames } from '../store/read/lists.ts';
import { checkOpenSeries } from './bases.ts';
import { printDiscussions } from './discussions.ts';
import { warnOfHints } from './hints.ts';
import { printJson, printLines, table, warn } from '../terminal/terminal.ts';
import { withExistingStore } from './with-store.ts';

const PAGE_SIZE = 1000;
const HEADINGS = ['DATE', 'KIND', 'STATE', 'FROM', 'SUBJECT', 'MESSAGE-ID'];
const SUBJECT_COLUMN = HEADINGS.indexOf('SUBJECT');
const SUBJECT_WIDTH = 90;
const SENDER_WIDTH = 22;

function shorten(text: string, width: number): string {
  return text.length > width ? `${text.slice(0, width - 1).replace(/\p{Cs}$/u, '')}…` : text;
}

function toRow({ date, from, kind, state, subject, messageId }: Summary): string[] {
  const sender = shorten(from.name ?? from.email ?? '', SENDER_WIDTH);
  return [date?.slice(0, 10) ?? '', kind, state ?? '', sender, subject ?? '', messageId];
}

/** Makes a table if one fits. A wrapped table is unreadable, so a narrow terminal gets a block for each mail. */
export function layOut(rows: string[][], columns = Infinity): string[] {
  const lines = table([
    HEADINGS,
    ...rows.map((row) => row.with(SUBJECT_COLUMN, shorten(row[SUBJECT_COLUMN] ?? '', SUBJECT_WIDTH))),
  ]);
  if (lines.every((line) => line.length <= columns)) return lines;
  return rows.flatMap(([date, kind, state, sender, subject, messageId]) => [
    subject || '(no subject)',
    `  ${[date, sender, kind, state].filter(Boolean).join(' · ')}`,
    `  ${messageId}`,
  ]);
}

interface Options {
  discussions?: boolean;
  json?: boolean;
  limit: number;
  sort: Order;
}

/** Prints the mails that match, and returns how many. */
async function printMails(store: Store, q: string, options: Options): Promise<number> {
  const request = { q, order: options.sort, snippets: options.json ?? false };
  const rows: string[][] = [];
  let cursor: string | undefined;
  let printed = 0;
  let total = 0;
  do {
    const page = await search(store, {
      ...request,
      cursor,
      limit: Math.min(PAGE_SIZE, options.limit - printed),
    });
    if (!cursor) warnOfHints(page.hints);
    if (options.json) for (const item of page.items) await printJson(item);
    else rows.push(...page.items.map(toRow));
    printed += page.items.length;
    total = page.total;
    cursor = page.next ?? undefined;
  } while (cursor && printed < options.limit);

  if (rows.length > 0) await printLines(layOut(rows, process.stdout.columns || Infinity).join('\n'));
  if (printed < total)
    process.stderr.write(`${printed} of ${formatCount(total, 'mail')}; --limit shows more\n`);
  return printed;
}

export default async function searchArchive(words: string[], options: Options): Promise<void> {
  if (words.length === 0 && !options.discussions)
    throw new BadInput('expected a query, or --discussions for the latest discussions');
  await withExistingStore(async (store) => {
    const q = words.join(' ');
    if (asksForConflicts(q)) await checkOpenSeries(store, { checkAll: true });
    if ((await (options.discussions ? printDiscussions : printMails)(store, q, options)) > 0) return;
    const lists = await loadListNames(store.read);
    if (lists.length === 0)
      warn(
        `the archive ${describeLocation(readStoreLocation(process.env))} is empty; import mail, or check PATCHTRAIL_DATA and DATABASE_URL`,
      );
    else if (!options.json)
      process.stderr.write(`No ${options.discussions ? 'discussion' : 'mail'} matches.\n`);
  });
}
