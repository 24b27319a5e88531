// Each tool calls a use case, and puts its result into lines of text.
import { sum } from 'd3-array';
import { readSeriesWithBase } from '../archive/bases/on-demand.ts';
import { BadInput } from '../archive/errors.ts';
import { idOf, indented, inline, nameOf } from '../archive/phrases/lines.ts';
import { compareWithRevision } from '../archive/read/compare-series.ts';
import { discussionLines, type Asking } from '../archive/read/discussion-lines.ts';
import { readThreadText } from '../archive/read/discussion-text.ts';
import { requireListName } from '../archive/read/lists.ts';
import { requireMail } from '../archive/read/mail.ts';
import { readRevisions } from '../archive/read/series-record.ts';
import { readSeriesRemarks } from '../archive/read/series-remarks.ts';
import { describeDiscussion, describeLikeness } from '../archive/search/discussion-row.ts';
import { searchDiscussions, type Discussion } from '../archive/search/discussions.ts';
import { findHints, findPastedMail } from '../archive/search/hints.ts';
import { findPage } from '../archive/search/search.ts';
import { readTriageRows } from '../archive/search/triage-rows.ts';
import { withGitUrl } from '../archive/settle/series-ref.ts';
import { askCheckoutFirst } from '../archive/why/checkout.ts';
import { toQuestion } from '../archive/why/locate.ts';
import { findSimilar } from '../archive/why/similar.ts';
import { whyLines } from '../archive/why/why-lines.ts';
import { explain } from '../archive/why/why.ts';
import { ALL_LISTS, linksOf } from '../http/links.ts';
import type { Hint } from '../query/hints.ts';
import { touching } from '../query/in-flight.ts';
import type { Store } from '../store/dialect/dialect.ts';
import { AGAIN, more, PAGE_SIZE, pageOf } from './paging.ts';
import { causeLines, headingLines, seriesLines } from './series-lines.ts';
import type { Arguments, ToolName } from './tools.ts';

export interface Reader {
  store: Store;
  archiveUrl: string;
  /** The folder of a reader on this host, whose checkout `why` asks first. */
  checkout?: string;
}

const DEFAULT_LIMIT = 10;
const ASKING: Asking = {
  next: AGAIN,
  diffs: 'set diffs',
  history: 'call read_discussion with the scope "series"',
};

const linksFor = ({ archiveUrl }: Reader) => linksOf(ALL_LISTS, archiveUrl);
const hintLines = (hints: Hint[]) =>
  hints.map(({ message, query }) => `Hint: ${inline(message)}${query ? `; try ${inline(query)}` : ''}`);

async function findMail({ store: { read: db } }: Reader, id: string) {
  return requireMail(db, (await findPastedMail(db, id)) ?? id);
}

function listed(reader: Reader, item: Discussion, detail: string[]): string[] {
  return [
    '',
    `Discussion: ${inline(item.title)} ${idOf(item.messageId)}`,
    describeDiscussion(item),
    ...detail,
    linksFor(reader).thread(item.messageId),
  ];
}

/** The mail that matched may be one patch of a long series, which the discussion's title does not name. */
function bestMailLines({ title, subject, from, snippet }: Discussion): string[] {
  const isNamed = !subject || (title !== null && subject.endsWith(title));
  return [
    ...(isNamed ? [] : indented(`In: ${inline(subject)}`)),
    ...(snippet?.text ? indented(`${nameOf(from)}: ${snippet.text}`) : []),
  ];
}

export const ANSWERS: { [Name in ToolName]: (reader: Reader, args: Arguments<Name>) => Promise<string[]> } = {
  async find_discussions(reader, { query: q, list, limit = DEFAULT_LIMIT, cursor }) {
    const options = { q, list: await requireListName(reader.store, list), limit, cursor };
    const { items, next, hints } = await searchDiscussions(reader.store, options);
    const rows = items.flatMap((item) => listed(reader, item, bestMailLines(item)));
    return [...hintLines(hints), ...(rows.length > 0 ? rows : ['Nothing matches.']), ...more(next)];
  },

  async read_discussion(reader, { id, scope = 'thread', ...options }) {
    const row = await findMail(reader, id);
    const text = await readThreadText(reader.store, { ...options, row, scope, size: PAGE_SIZE });
    return [linksFor(reader).thread(row.message_id), '', ...discussionLines(text, ASKING)];
  },

  async why(reader, { about, list: name, ...options }) {
    const { store, checkout } = reader;
    const list = await requireListName(store, name);
    const question = { ...toQuestion(about), list };
    const findings = await askCheckoutFirst(store, checkout, question);
    const why = await explain(store, findings, { ...options, list, size: PAGE_SIZE });
    return options.cursor
      ? discussionLines(why.discussion, ASKING)
      : whyLines(why, ASKING, linksFor(reader).mail);
  },

  async queue(reader, { query = '', list, limit = DEFAULT_LIMIT, cursor, ...place }) {
    const { store } = reader;
    const terms = touching(query, place);
    const q = `is:series is:open${terms.trim() ? ` (${terms})` : ''}`;
    const { ids, total, next } = await findPage(store, {
      q,
      list: await requireListName(store, list),
      limit,
      cursor,
    });
    const rows = (await readTriageRows(store.read, ids)).flatMap((row) => [
      '',
      ...headingLines(row),
      linksFor(reader).series(row.key),
    ]);
    return [
      ...hintLines(await findHints(store.read, query)),
      `Open series: ${total}`,
      ...rows,
      ...more(next),
    ];
  },

  async series(reader, { id, all_remarks: showsAll, cursor }) {
    const { store, archiveUrl } = reader;
    const row = await findMail(reader, id);
    const series = withGitUrl(await readSeriesWithBase(store, row), archiveUrl);
    const revisions = await readRevisions(store.read, row.series ?? row.id);
    const lines = seriesLines(series, revisions, await readSeriesRemarks(store.read, row), showsAll);
    return pageOf([...headingLines(series), linksFor(reader).series(series.key), ...lines], cursor);
  },

  async compare_revisions(reader, { id, from: typed, cursor }) {
    const earlier = typed ? (await findMail(reader, typed)).message_id : undefined;
    const row = await findMail(reader, id);
    const { from, to, items } = await compareWithRevision(reader.store, { row, from: earlier });
    const changed = sum(items, ({ change }) => Number(change !== 'unchanged'));
    const heading = [
      `From ${idOf(from)} to ${idOf(to)}: ${changed} of ${items.length} patches differ. In the first column, - is only before and + only after.`,
      linksFor(reader).comparison(from, to),
      ...items.map(({ change, reason, title }) => `- ${reason ?? change}: ${inline(title)}`),
    ];
    const interdiffs = items.flatMap(({ title, interdiff }) =>
      interdiff ? ['', `Patch: ${inline(title)}`].concat(indented(interdiff)) : [],
    );
    return pageOf(
      [...heading, ...causeLines(await readSeriesRemarks(reader.store.read, row)), ...interdiffs],
      cursor,
    );
  },

  async find_similar(reader, { diff, id, list, limit = DEFAULT_LIMIT }) {
    if ((diff === undefined) === (id === undefined)) throw new BadInput('expected either a diff or an id');
    const row = id === undefined ? undefined : await findMail(reader, id);
    const { items } = await findSimilar(reader.store, {
      diff,
      row,
      limit,
      list: await requireListName(reader.store, list),
    });
    return items.length > 0
      ? items.flatMap((item) => listed(reader, item, indented(describeLikeness(item))))
      : ['No patch is like this one.'];
  },
};
