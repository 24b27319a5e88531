import { index } from 'd3-array';
import type { Hint } from '../../query/hints.ts';
import { parseQuery } from '../../query/parse.ts';
import type { Snippet } from '../../query/highlight.ts';
import { EVERYTHING, onList, withKnownLists, type Order, type Query } from '../../query/tree.ts';
import type { Store } from '../../store/dialect/dialect.ts';
import { loadExtent } from '../../store/read/lists.ts';
import { loadExcerpts } from '../../store/read/mail-rows.ts';
import type { MessageRow } from '../../store/schema.ts';
import { findHits } from '../../store/search/hits.ts';
import { findAll, loadThreadIds } from '../../store/search/matching.ts';
import { readMailRows, type MailRow } from '../read/mail-rows.ts';
import { loadMailsInOrder, summarise, type Summary } from '../read/records.ts';
import { readManySeries } from '../read/series-record.ts';
import { decodeCursor, encodeCursor } from './cursor.ts';
import { findHints, findPastedMail, findPersonHints } from './hints.ts';
import { findersOf, readSnippets } from './snippets.ts';

export { MANY_MATCHES } from '../../store/search/hits.ts';

export interface SearchOptions {
  q: string;
  list?: string;
  order?: Order;
  limit: number;
  cursor?: string;
  snippets?: boolean;
  /** If this is set, the result holds the key mail of each series with a match, instead of the matches. */
  bySeries?: boolean;
  /** If this is set, counting stops one match past `MANY_MATCHES`. */
  roughTotal?: boolean;
}

export interface Paging {
  total: number;
  /** The cursors of the pages on either side. */
  previous: string | null;
  next: string | null;
}

export interface SearchPage extends Paging {
  items: (Summary & { snippet: Snippet | null })[];
  hints: Hint[];
}

/** The results as a page shows them, which takes far less than their summaries do. */
export interface ResultPage extends Paging {
  items: (MailRow & { snippet: Snippet | null })[];
  hints: Hint[];
}

/** Parses a query and, if a list is given, restricts it to that list. */
export function parseListQuery(text: string, list: string | undefined, now = Date.now()): Query {
  return onList(parseQuery(text, now), list);
}

/** Finds the ids of one page of matching mail. */
export async function findPage(
  store: Store,
  options: SearchOptions,
): Promise<Paging & { ids: number[]; query: Query; lists: string[] }> {
  const { limit, order = 'date', roughTotal = false } = options;
  const after = options.cursor ? decodeCursor(options.cursor) : null;
  const { lists, lastId } = await loadExtent(store.read);
  const now = after?.now ?? Date.now();
  // Every block up to this id is read, and a cursor can name any number.
  const newestId = Math.min(lastId, after?.newestId ?? lastId);
  const typed = parseQuery(options.q, now);
  const pasted = await findPastedMail(store.read, options.q);
  const matches: Query = pasted
    ? { type: 'or', parts: [typed, { type: 'exact', field: 'mid', value: pasted }] }
    : typed;
  const resolved = withKnownLists(onList(matches, options.list), lists);
  const query: Query = options.bySeries ? { type: 'series', part: resolved } : resolved;

  const isBackwards = after?.isBackwards ?? false;
  const { hits: found, total } = await findHits(store, {
    query,
    order,
    limit: limit + 1,
    after,
    isBackwards,
    newestId,
    roughTotal,
  });
  const hits = isBackwards ? found.slice(0, limit).reverse() : found.slice(0, limit);
  const [hasMore, hasLeft] = [found.length > limit, after !== null];
  const [first, last] = [hits[0], hits.at(-1)];
  const [hasPrevious, hasNext] = isBackwards ? [hasMore, hasLeft] : [hasLeft, hasMore];
  return {
    ids: hits.map(({ id }) => id),
    query,
    lists,
    total,
    previous: first && hasPrevious ? encodeCursor({ ...first, newestId, now, isBackwards: true }) : null,
    next: last && hasNext ? encodeCursor({ ...last, newestId, now, isBackwards: false }) : null,
  };
}

async function readItems(
  { read: db }: Store,
  ids: number[],
  query: Query,
  snippets = true,
): Promise<SearchPage['items']> {
  const stored = await loadMailsInOrder(db, ids);
  const excerpts = await loadExcerpts(db, snippets ? ids : []);
  const mails = stored.map(({ row: { id }, facts: { subject } }) => ({
    id,
    subject,
    excerpt: excerpts.get(id) ?? null,
  }));
  const passages = await readSnippets(db, snippets ? mails : [], findersOf(query));
  return (await summarise(db, stored)).map((summary, at) => ({ ...summary, snippet: passages[at] ?? null }));
}

async function readHints(store: Store, q: string, lists: string[], { total }: Paging): Promise<Hint[]> {
  return [
    ...(await findHints(store.read, q, lists)),
    ...(total === 0 ? await findPersonHints(store, q) : []),
  ];
}

export async function search(store: Store, options: SearchOptions): Promise<SearchPage> {
  const { ids, query, lists, ...paging } = await findPage(store, options);
  return {
    items: await readItems(store, ids, query, options.snippets),
    ...paging,
    hints: await readHints(store, options.q, lists, paging),
  };
}

export async function searchRows(store: Store, options: SearchOptions): Promise<ResultPage> {
  const { ids, query, lists, ...paging } = await findPage(store, options);
  const byId = index(await readMailRows(store.read, 'id', ids), ({ id }) => id);
  const rows = ids.flatMap((id) => byId.get(id) ?? []);
  const snippets = await readSnippets(store.read, options.snippets === false ? [] : rows, findersOf(query));
  return {
    items: rows.map(({ mail }, at) => ({ ...mail, snippet: snippets[at] ?? null })),
    ...paging,
    hints: await readHints(store, options.q, lists, paging),
  };
}

/** The newest mails of a mail's thread, newest first, in the form of a search's results. */
export async function searchThread(store: Store, row: MessageRow, limit: number) {
  const ids = await loadThreadIds(store.read, row.thread);
  return readItems(store, ids.slice(-limit).reverse(), EVERYTHING);
}

/** Finds the series that have a matching mail. */
export async function searchSeries(store: Store, options: Omit<SearchOptions, 'snippets' | 'bySeries'>) {
  const { ids, total, next } = await findPage(store, { ...options, bySeries: true });
  const keys = (await loadMailsInOrder(store.read, ids)).map(({ row }) => row.message_id);
  const hints = await findHints(store.read, options.q);
  return { items: await readManySeries(store.read, keys), total, next, hints };
}

/** The ids of all matching mail, oldest first. With `threads`, also the rest of each thread. */
export function findMatchingIds(
  store: Store,
  { q, list, threads }: Pick<SearchOptions, 'q' | 'list'> & { threads?: boolean },
): Promise<number[]> {
  return findAll(store, parseListQuery(q, list), threads);
}
