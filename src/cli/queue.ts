import { asksForConflicts } from '../archive/bases/open-series.ts';
import { formatCount } from '../archive/phrases/count.ts';
import { describeSize, PARTY_HEADINGS } from '../archive/read/series-phrases.ts';
import { listHasMail } from '../archive/read/lists.ts';
import type { SeriesRecord } from '../archive/read/series-record.ts';
import { BadInput } from '../archive/errors.ts';
import { readQueue } from '../archive/search/queue.ts';
import { checkOpenSeries, warnOfUncheckedSeries } from './bases.ts';
import { warnOfHints } from './hints.ts';
import { printJson, printLines } from '../terminal/terminal.ts';
import { withExistingStore } from './with-store.ts';

const PAGE_SIZE = 200;
const DEFAULT_LIMIT_FOR_PEOPLE = 50;

function describeSeries(series: SeriesRecord): string[] {
  const { title, version, from, waiting, key } = series;
  const turn =
    waiting &&
    `${PARTY_HEADINGS[waiting.on]} since ${waiting.since?.slice(0, 10) ?? 'an unknown date'}: ${waiting.reason}`;
  return [
    title || '(no subject)',
    `  ${[`v${version}`, describeSize(series), from.name ?? from.email].filter(Boolean).join(' · ')}`,
    `  ${turn}`,
    `  ${key}`,
  ];
}

export default async function queue(
  words: string[],
  {
    list,
    json,
    checkAll = asksForConflicts(words.join(' ')),
    limit = json ? Infinity : DEFAULT_LIMIT_FOR_PEOPLE,
  }: { list?: string; json?: boolean; checkAll?: boolean; limit?: number },
): Promise<void> {
  await withExistingStore(async (store) => {
    if (list !== undefined && !(await listHasMail(store, list)))
      throw new BadInput(`the archive has no list "${list}"`);
    if (json || checkAll) await checkOpenSeries(store, { checkAll });
    let [printed, total] = [0, 0];
    let cursor: string | undefined;
    do {
      const page = await readQueue(store, {
        q: words.join(' '),
        list,
        after: cursor,
        limit: Math.min(PAGE_SIZE, limit - printed),
      });
      if (!cursor) warnOfHints(page.hints);
      for (const series of page.items)
        await (json ? printJson(series) : printLines(...describeSeries(series)));
      [printed, total, cursor] = [printed + page.items.length, page.total, page.next ?? undefined];
    } while (cursor && printed < limit);
    if (printed < total)
      process.stderr.write(
        `${printed} of ${formatCount(total, 'open series', 'open series')}; --limit shows more\n`,
      );
    if (total === 0 && !json) process.stderr.write('No series is waiting.\n');
    await warnOfUncheckedSeries(store);
  });
}
