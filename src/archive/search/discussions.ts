// The ranked search, whose row is one piece of work. With no words, it lists the latest.
import { group, index } from 'd3-array';
import type { Person } from '../../mail/person.ts';
import { termFinder, type Snippet } from '../../query/highlight.ts';
import type { Hint } from '../../query/hints.ts';
import { isRanked, parseRankedQuery, type RankedQuery } from '../../query/ranked-query.ts';
import { SNIPPET_FIELDS } from '../../query/snippet.ts';
import { onList, withKnownLists } from '../../query/tree.ts';
import type { Store } from '../../store/dialect/dialect.ts';
import { loadDiscussedMails, type DiscussionSummary } from '../../store/index/discussions.ts';
import { parseFacts } from '../../store/index/messages.ts';
import { hasExtractedBefore } from '../../store/index/outdated.ts';
import { loadExtent } from '../../store/read/lists.ts';
import { loadPlainRows } from '../../store/read/mail-rows.ts';
import { splitLists } from '../../store/read/mail-status.ts';
import type { Database } from '../../store/schema.ts';
import { loadSummaries } from '../../store/search/discussions.ts';
import { toIso } from '../phrases/time.ts';
import { summariseDiscussions } from '../settle/discussions.ts';
import { decodeCursor, encodeCursor } from './cursor.ts';
import { findPastedMail, findRankedHints } from './hints.ts';
import { findLatestDiscussions } from './latest.ts';
import { findRanked, type Found } from './ranked.ts';
import type { SearchOptions } from './search.ts';
import { findersOf, readSnippets, type Finders } from './snippets.ts';

/** The first extractor that ranked mail. */
const RANKING_EXTRACTOR = 3;

const INCOMPLETE: Hint = {
  message:
    'older mail is found only by its exact words until the daemon, or "patchtrail reindex", has read it again',
  query: null,
};

export interface Discussion extends Omit<DiscussionSummary, 'started' | 'lastActivity'> {
  started: string | null;
  lastActivity: string | null;
  /** This field and the rest are those of its best mail. */
  messageId: string;
  subject: string | null;
  from: Person;
  date: string | null;
  lists: string[];
  snippet: Snippet | null;
}

export interface DiscussionPage {
  items: Discussion[];
  next: string | null;
  hints: Hint[];
}

export function rankedFinders({ terms, phrases, strict }: RankedQuery): Finders {
  const words = terms.map(({ term }) => term);
  if (words.length === 0) return findersOf(phrases[0]?.exact ?? strict);
  const find = termFinder(words);
  return { subject: find, fields: new Map(SNIPPET_FIELDS.map((field) => [field, find])) };
}

/** A discussion that is not yet settled, as during an import, is summed up now. */
async function readSummaries(db: Database, ids: number[]): Promise<Map<number, DiscussionSummary>> {
  const summaries = await loadSummaries(db, ids);
  const unsettled = ids.filter((id) => !summaries.has(id));
  if (unsettled.length === 0) return summaries;
  const threads = group(await loadDiscussedMails(db, unsettled), ({ thread }) => thread);
  for (const { id, summary } of await summariseDiscussions(db, [...threads.values()]))
    summaries.set(id, summary);
  return summaries;
}

export async function readDiscussions(
  db: Database,
  found: Pick<Found, 'discussion' | 'mail'>[],
  finders: Finders,
): Promise<Discussion[]> {
  const summaries = await readSummaries(
    db,
    found.map(({ discussion }) => discussion),
  );
  const stored = await loadPlainRows(
    db,
    found.map(({ mail }) => mail),
  );
  const rows = stored.map((row) => {
    const { messageId, subject, from, date } = parseFacts(row.json, row);
    const mail = { messageId, subject, from, date: toIso(date), lists: splitLists(row.lists) };
    return { id: row.id, subject, excerpt: row.excerpt, mail };
  });
  const snippets = await readSnippets(db, rows, finders);
  const byId = index(
    rows.map((row, at) => ({ ...row, snippet: snippets[at] ?? null })),
    ({ id }) => id,
  );
  return found.flatMap(({ discussion, mail }) => {
    const [summary, row] = [summaries.get(discussion), byId.get(mail)];
    if (!summary || !row) return [];
    const times = { started: toIso(summary.started), lastActivity: toIso(summary.lastActivity) };
    return Object.assign(row.mail, { snippet: row.snippet }, summary, times);
  });
}

export async function searchDiscussions(
  store: Store,
  { q, list, limit, cursor }: Pick<SearchOptions, 'q' | 'list' | 'limit' | 'cursor'>,
): Promise<DiscussionPage> {
  const { read: db } = store;
  const after = cursor ? decodeCursor(cursor) : null;
  const { lists, lastId } = await loadExtent(db);
  const [now, newestId] = [after?.now ?? Date.now(), Math.min(lastId, after?.newestId ?? lastId)];
  const pasted = await findPastedMail(db, q);
  const typed = parseRankedQuery(pasted ? '' : q, now);
  const demanded = pasted ? ({ type: 'exact', field: 'mid', value: pasted } as const) : typed.strict;
  const query = { ...typed, strict: withKnownLists(onList(demanded, list), lists) };
  const isIncomplete = isRanked(query) && (await hasExtractedBefore(db, RANKING_EXTRACTOR));

  // A ranked page's cursor has the number of rows before it in place of a score.
  const start = isRanked(query) ? Math.max(0, after?.score ?? 0) : 0;
  const wanted = start + limit + 1;
  const { found, mailsOf } = isRanked(query)
    ? await findRanked(store, query, { wanted, newestId, isIncomplete })
    : {
        found: await findLatestDiscussions(store, { query: query.strict, wanted, after, newestId }),
        mailsOf: new Map<string, number>(),
      };
  const page = found.slice(start, start + limit);
  const end = { date: 0, id: 0, ...page.at(-1), score: start + limit, newestId, now, isBackwards: false };
  const hints = pasted
    ? []
    : await findRankedHints(store, { q, list, lists, mailsOf, newestId, isEmpty: found.length === 0 });
  if (isIncomplete) hints.push(INCOMPLETE);
  return {
    items: await readDiscussions(db, page, rankedFinders(query)),
    next: found.length >= wanted ? encodeCursor(end) : null,
    hints,
  };
}
