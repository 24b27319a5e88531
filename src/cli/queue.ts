import { sum } from 'd3-array';
import { asksForConflicts } from '../archive/bases/open-series.ts';
import { MAY_BE_FORGED } from '../archive/phrases/authenticity.ts';
import { formatCount } from '../archive/phrases/count.ts';
import { describeSilence } from '../archive/phrases/silence.ts';
import { parseProjectName } from '../archive/phrases/project.ts';
import { listProjects } from '../archive/read/projects.ts';
import { describeSize, headingOfTurn, PARTY_HEADINGS } from '../archive/read/series-phrases.ts';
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
import { withGitUrl } from '../archive/settle/series-ref.ts';
import { readArchiveUrl } from './archive-url.ts';
import { touching } from '../query/in-flight.ts';
import { requireListName } from '../archive/read/lists.ts';

const PAGE_SIZE = 200;
const DEFAULT_LIMIT_FOR_PEOPLE = 50;

function describeSeries(series: TriageRow): string[] {
  const { title, version, from, waiting, key, isSuspect } = series;
  const turn =
    waiting &&
    `${headingOfTurn(waiting)} since ${waiting.since?.slice(0, 10) ?? 'an unknown date'}: ${waiting.reason}`;
  return [
    title || '(no subject)',
    `  ${[`v${version}`, describeSize(series), from.name ?? from.email, isSuspect && MAY_BE_FORGED].filter(Boolean).join(' · ')}`,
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
  let archiveUrl: string | undefined;
  do {
    const page = await readQueue(store, { ...scope, after, limit: Math.min(PAGE_SIZE, limit - printed) });
    if (!after) warnOfHints(page.hints);
    for (const series of page.items)
      await printJson(series.git ? withGitUrl(series, (archiveUrl ??= await readArchiveUrl())) : series);
    [printed, total, after] = [printed + page.items.length, page.total, page.next ?? undefined];
  } while (after && printed < limit);
  warnOfMore(printed, total);
}

/** With `folded`, it prints the series of that part instead of those that the turns show. */
async function printByTurn(store: Store, scope: QueueOptions, folded?: 'silent' | 'finished'): Promise<void> {
  const parts = folded ? [folded] : TURNS;
  const overview = await readQueueOverview(store, { ...scope, parts });
  const { counts, silent } = overview;
  warnOfHints(await findHints(store.read, scope.q));
  const rows = newestRows(overview, scope.limit);
  const figure = (count: number) => count.toLocaleString('en');
  const sections = TURNS.flatMap((turn) => {
    const lines = rows.filter(({ waiting }) => waiting?.on === turn).flatMap(describeSeries);
    const andSilent = silent[turn] > 0 ? ` and ${figure(silent[turn])} silent` : '';
    const [size, words] = {
      active: [counts[turn] + silent[turn], figure(counts[turn]) + andSilent] as const,
      silent: [silent[turn], `${figure(silent[turn])} silent`] as const,
      finished: [lines.length, 'said to be finished'] as const,
    }[folded ?? 'active'];
    return size > 0 ? ['', `== ${PARTY_HEADINGS[turn]}: ${words}`, ...lines] : [];
  });
  if (sections.length > 0) await printLines(...sections.slice(1));
  else if (folded ?? counts.finished === 0)
    process.stderr.write(`No ${folded ? 'such ' : ''}series is waiting.\n`);
  warnOfMore(
    rows.length,
    sum(parts, (part) => counts[part]),
  );
  if (!folded && counts.silent > 0)
    process.stderr.write(
      `Silent series are still open, with ${describeSilence(overview)}; --silent shows them\n`,
    );
  if (!folded && counts.finished > 0)
    process.stderr.write(
      `${formatCount(counts.finished, 'open series is', 'open series are')} said to be finished; --finished shows them\n`,
    );
}

async function inProject(store: Store, q: string, typed: string | undefined, list: string | undefined) {
  if (typed === undefined) return q;
  const name = parseProjectName(typed);
  const names = (await listProjects(store.read, list)).map((each) => each.name);
  if (!names.includes(name))
    throw new BadInput(
      `there is no project "${name}"; ${list ?? 'the archive'} has ${names.join(', ') || 'none'}`,
    );
  return q.trim() === '' ? `project:${name}` : `project:${name} (${q})`;
}

export default async function queue(
  words: string[],
  {
    list,
    project,
    path,
    function: name,
    json,
    silent,
    finished,
    checkAll = asksForConflicts(words.join(' ')),
    limit = json ? Infinity : DEFAULT_LIMIT_FOR_PEOPLE,
  }: {
    list?: string;
    project?: string;
    path?: string;
    function?: string;
    json?: boolean;
    silent?: boolean;
    finished?: boolean;
    checkAll?: boolean;
    limit?: number;
  },
): Promise<void> {
  await withExistingStore(async (store) => {
    await requireListName(store, list);
    if (json || checkAll) await checkOpenSeries(store, { checkAll });
    const scope = {
      q: await inProject(store, touching(words.join(' '), { path, function: name }), project, list),
      list,
      limit,
    };
    const folded = silent ? 'silent' : finished ? 'finished' : undefined;
    await (json ? printRecords(store, scope) : printByTurn(store, scope, folded));
    await warnOfUncheckedSeries(store);
  });
}
