import { parseQuery } from '../../query/parse.ts';
import type { Snippet } from '../../query/snippet.ts';
import { allOf, withKnownLists, type Order, type Query } from '../../query/tree.ts';
import type { Store } from '../../store/dialect/dialect.ts';
import { lastRawId } from '../../store/ingest/pending.ts';
import { loadListNames } from '../../store/read/lists.ts';
import { countMatching, findHits, type Hit } from '../../store/search/hits.ts';
import { findAll } from '../../store/search/matching.ts';
import { BadInput } from '../errors.ts';
import { loadMailsInOrder, summarise, type Summary } from '../read/records.ts';
import { readManySeries } from '../read/series-record.ts';
import { readSnippets } from './snippets.ts';

export interface SearchOptions {
  q: string;
  list?: string;
  order?: Order;
  limit: number;
  cursor?: string;
  snippets?: boolean;
  /** If this is set, the result holds the key mail of each series with a match, instead of the matches. */
  bySeries?: boolean;
}

export interface SearchPage {
  items: (Summary & { snippet: Snippet | null })[];
  total: number;
  next: string | null;
}

interface Cursor extends Hit {
  newestId: number;
  now: number;
}

function encodeCursor({ score, date, id, newestId, now }: Cursor): string {
  return Buffer.from([score, date, id, newestId, now].join()).toString('base64url');
}

export function decodeCursor(cursor: string): Cursor {
  const text = Buffer.from(cursor, 'base64url').toString();
  if (!/^-?\d{1,15}(?:,-?\d{1,15}){4}$/.test(text))
    throw new BadInput('the cursor is not one that a search gave; start again without it');
  const [score = 0, date = 0, id = 0, newestId = 0, now = 0] = text.split(',').map(Number);
  return { score, date, id, newestId, now };
}

/** Parses a query and, if a list is given, restricts it to that list. */
export function parseListQuery(text: string, list: string | undefined, now = Date.now()): Query {
  const query = parseQuery(text, now);
  return list === undefined ? query : allOf(query, { type: 'exact', field: 'list', value: list });
}

export async function search(store: Store, options: SearchOptions): Promise<SearchPage> {
  const { limit, order = 'date', snippets = true } = options;
  const after = options.cursor ? decodeCursor(options.cursor) : null;
  const { now, newestId } = after ?? { now: Date.now(), newestId: await lastRawId(store.read) };
  const matches = parseListQuery(options.q, options.list, now);
  const resolved = withKnownLists(matches, await loadListNames(store.read));
  const query: Query = options.bySeries ? { type: 'series', part: resolved } : resolved;

  const total = await countMatching(store, query, newestId);
  const found = await findHits(store, { query, order, limit: limit + 1, after, newestId, total });
  const last = found.length > limit ? found[limit - 1] : undefined;
  const stored = await loadMailsInOrder(
    store.read,
    found.slice(0, limit).map(({ id }) => id),
  );
  const passages = await readSnippets(store.read, snippets ? stored.map(({ row }) => row.id) : [], query);
  return {
    items: (await summarise(store.read, stored)).map((summary, at) => ({
      ...summary,
      snippet: passages[at] ?? null,
    })),
    total,
    next: last ? encodeCursor({ ...last, newestId, now }) : null,
  };
}

/** Finds the series that have a matching mail. Turn `bySeries` off for a query that matches only key mails. */
export async function searchSeries(store: Store, options: Omit<SearchOptions, 'snippets'>) {
  const page = await search(store, { bySeries: true, ...options, snippets: false });
  const keys = page.items.map(({ messageId }) => messageId);
  return { ...page, items: await readManySeries(store.read, keys) };
}

/** The ids of all matching mail, oldest first. With `threads`, also the rest of each thread. */
export function findMatchingIds(
  store: Store,
  { q, list, threads }: Pick<SearchOptions, 'q' | 'list'> & { threads?: boolean },
): Promise<number[]> {
  return findAll(store, parseListQuery(q, list), threads);
}
