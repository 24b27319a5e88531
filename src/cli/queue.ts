import { sum } from 'd3-array';
import { asksForConflicts } from '../archive/bases/open-series.ts';
import { formatCount } from '../archive/phrases/count.ts';
import { describeSilence } from '../archive/phrases/silence.ts';
import { describeSize, PARTY_HEADINGS } from '../archive/read/series-phrases.ts';
import { listHasMail } from '../archive/read/lists.ts';
import { BadInput } from '../archive/errors.ts';
import { findHints } from '../archive/search/hints.ts';
import { newestRows, readQueueOverview, TURNS } from '../archive/search/queue-overview.ts';
import { readQueue, type QueueOptions } from '../archive/search/queue.ts';
import type { TriageRow } from '../archive/search/triage-rows.ts';
import type { Store } from '../store/dialect/dialect.ts';
import { checkOpenSeries, warnOfUncheckedSeries } from './bases.ts';
import { warnOfHints } from './hints.ts';
import { printJson, printLines } from '../terminal/terminal.ts';
import { withExistingStore } from './with-store.ts';

const PAGE_SIZE = 200;
const DEFAULT_LIMIT_FOR_PEOPLE = 50;

function describeSeries(series: TriageRow): string[] {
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

function warnOfMore(printed: number, total: number): void {
  if (printed < total)
    process.stderr.write(
      `${printed} of ${formatCount(total, 'open series', 'open series')}; --limit shows more\n`,
    );
}

async function printRecords(store: Store, { limit, ...scope }: QueueOptions): Promise<void> {
  let [printed, total] = [0, 0];
  let after: string | undefined;
  do {
    const page = await readQueue(store, { ...scope, after, limit: Math.min(PAGE_SIZE, limit - printed) });
    if (!after) warnOfHints(page.hints);
    for (const series of page.items) await printJson(series);
    [printed, total, after] = [printed + page.items.length, page.total, page.next ?? undefined];
  } while (after && printed < limit);
  warnOfMore(printed, total);
}

async function printByTurn(store: Store, scope: QueueOptions, showsSilent: boolean): Promise<void> {
  const overview = await readQueueOverview(store, { ...scope, parts: showsSilent ? ['silent'] : TURNS });
  const { counts, silent } = overview;
  warnOfHints(await findHints(store.read, scope.q));
  const rows = newestRows(overview, scope.limit);
  const turns = TURNS.filter((turn) => silent[turn] > 0 || (!showsSilent && counts[turn] > 0));
  for (const turn of turns) {
    const figures = [
      ...(showsSilent ? [] : [counts[turn].toLocaleString('en')]),
      ...(silent[turn] > 0 ? [`${silent[turn].toLocaleString('en')} silent`] : []),
    ];
    await printLines(
      ...(turn === turns[0] ? [] : ['']),
      `== ${PARTY_HEADINGS[turn]}: ${figures.join(' and ')}`,
    );
    for (const row of rows) if (row.waiting?.on === turn) await printLines(...describeSeries(row));
  }
  warnOfMore(rows.length, showsSilent ? counts.silent : sum(TURNS, (turn) => counts[turn]));
  if (turns.length === 0) process.stderr.write(`No ${showsSilent ? 'silent ' : ''}series is waiting.\n`);
  else if (counts.silent > 0 && !showsSilent)
    process.stderr.write(
      `Silent series are still open, with ${describeSilence(overview)}; --silent shows them\n`,
    );
}

export default async function queue(
  words: string[],
  {
    list,
    json,
    silent = false,
    checkAll = asksForConflicts(words.join(' ')),
    limit = json ? Infinity : DEFAULT_LIMIT_FOR_PEOPLE,
  }: { list?: string; json?: boolean; silent?: boolean; checkAll?: boolean; limit?: number },
): Promise<void> {
  await withExistingStore(async (store) => {
    if (list !== undefined && !(await listHasMail(store, list)))
      throw new BadInput(`the archive has no list "${list}"`);
    if (json || checkAll) await checkOpenSeries(store, { checkAll });
    const scope = { q: words.join(' '), list, limit };
    await (json ? printRecords(store, scope) : printByTurn(store, scope, silent));
    await warnOfUncheckedSeries(store);
  });
}
