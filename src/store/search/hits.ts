// One page of a search, and its total. The page must not visit each match when many mails match.
import { sql, type RawBuilder } from 'kysely';
import type { Order, Query } from '../../query/tree.ts';
import type { IdRange, Store } from '../dialect/dialect.ts';
import { dateRangesOf, findIdRange, idsOf, loadBlocks, spanOf, type Block, type Span } from './blocks.ts';
import { isBlockwise, selectFound, splitText } from './found.ts';
import { relevance } from './relevance.ts';

export interface Hit {
  score: number;
  date: number;
  id: number;
}

export interface SearchRequest {
  query: Query;
  order: Order;
  limit: number;
  /** The last hit of the page before. */
  after: Hit | null;
  /** Reverses the order, to find the page before `after`. */
  isBackwards: boolean;
  /** Mail stored after this id is left out, so that later pages agree with the first. */
  newestId: number;
  /** If this is set, counting stops one match past `MANY_MATCHES`. */
  roughTotal?: boolean;
}

/** Up to this many matches are counted and sorted in about a millisecond. */
export const MANY_MATCHES = 1000;
/** Each step through the blocks reaches this many times as far as the last, so that there are few steps. */
const REACH_GROWTH = 4;
/** Another run of ids may be another list, where the words are common, so the reach starts afresh this often. */
const MAX_FRESH_STARTS = 6;
/** A query that a quarter of all mail matches has many matches among this many mails. */
const LATELY_STORED = 4 * MANY_MATCHES;

const rises = ({ order, isBackwards }: SearchRequest) => (order === 'oldest') !== isBackwards;

/** Selects a page from rows that have a hit's columns. */
function selectPage(rows: RawBuilder<unknown>, request: SearchRequest) {
  const { order, after, limit } = request;
  const columns = order === 'relevance' ? (['score', 'date', 'id'] as const) : (['date', 'id'] as const);
  const [direction, beyond] = rises(request) ? [' asc', '>'] : [' desc', '<'];
  const isAfter = after
    ? sql`where ${sql.raw(`(${columns.join()}) ${beyond}`)} (${sql.join(columns.map((column) => after[column]))})`
    : sql``;
  const ordering = sql.raw(columns.map((column) => column + direction).join());
  return sql<Hit>`select * from (${rows}) as hits ${isAfter} order by ${ordering} limit ${sql.lit(limit)}`;
}

function hitColumns(store: Store, { query, order }: SearchRequest) {
  return sql`messages.id, date, ${order === 'relevance' ? relevance(query, store) : sql`0`} as score`;
}

function inOrder(hits: Hit[], request: SearchRequest): Hit[] {
  const sign = rises(request) ? 1 : -1;
  return hits.sort((a, b) => sign * (a.score - b.score || a.date - b.date || a.id - b.id));
}

/** Counts the matches up to one past `MANY_MATCHES`. If there are no more than that, it also finds the page. */
async function findAmongFew(store: Store, request: SearchRequest, ids: IdRange) {
  const found = selectFound(store, request.query, ids);
  const page = selectPage(
    sql`select ${hitColumns(store, request)} from counted cross join found cross join messages
      where counted.total <= ${sql.lit(MANY_MATCHES)} and messages.id = found.id`,
    request,
  );
  const { rows } = await sql<{ total: number } & (Hit | Record<keyof Hit, null>)>`
    with found as materialized (${found} limit ${sql.lit(MANY_MATCHES + 1)}),
      counted as materialized (select count(*) as total from found)
    select * from counted left join (${page}) as page on 1 = 1`.execute(store.read);
  const hits = rows.flatMap(({ score, date, id }) => (id === null ? [] : { score, date, id }));
  return { total: rows[0]?.total ?? 0, hits: inOrder(hits, request) };
}

async function findAmong(store: Store, request: SearchRequest, ids: IdRange, isNarrow = false) {
  const rows = selectFound(store, request.query, ids, { columns: hitColumns(store, request), isNarrow });
  return (await selectPage(rows, request).execute(store.read)).rows;
}

/** Searches around the block with the best dates, and on until no other block can improve the page. */
async function findByBlocks(store: Store, request: SearchRequest, ids: IdRange, blocks: Block[]) {
  const { after, limit } = request;
  // With this sign, a greater number comes earlier in the results.
  const sign = rises(request) ? -1 : 1;
  const best = ({ oldest, newest }: Block) => Math.max(sign * oldest, sign * newest);
  const worst = ({ oldest, newest }: Block) => Math.min(sign * oldest, sign * newest);
  let left = after ? blocks.filter((block) => worst(block) <= sign * after.date) : blocks;
  let hits: Hit[] = [];
  const searched: Span[] = [];
  for (let reach = 1, freshStarts = MAX_FRESH_STARTS; left.length > 0; reach *= REACH_GROWTH) {
    const ranked = left.toSorted((a, b) => best(b) - best(a)).map(({ block }) => block);
    const centre = ranked[0] ?? 0;
    // A step stays in the gap between what was searched below and above.
    const below = Math.max(...searched.map(({ last }) => last).filter((last) => last < centre));
    const above = Math.min(...searched.map(({ first }) => first).filter((first) => first > centre));
    if (below < centre - 1 && above > centre + 1 && freshStarts-- > 0) reach = 1;
    const span = spanOf(
      ranked
        .slice(0, reach)
        .filter((block) => block > below && block < above && Math.abs(block - centre) < reach),
    );
    searched.push(span);
    const found = await findAmong(store, request, idsOf(span, ids), true);
    hits = inOrder([...hits, ...found], request).slice(0, limit);
    const lastHit = hits[limit - 1];
    const toBeat = lastHit ? sign * lastHit.date : -Infinity;
    left = left.filter((each) => (each.block < span.first || each.block > span.last) && best(each) >= toBeat);
  }
  return hits;
}

/**
 * Whether the mail that was stored last is enough to show that many match. This is asked where no word leads the
 * search, since a word after NOT or OR would otherwise be looked up in the whole archive.
 */
async function hasManyLately(store: Store, query: Query, { first, last }: IdRange): Promise<boolean> {
  if (!isBlockwise(query) || splitText(query).text || last - first <= LATELY_STORED) return false;
  const found = selectFound(store, query, { first: last - LATELY_STORED, last }, { isNarrow: true });
  return (await count(store, found)) > MANY_MATCHES;
}

async function count(store: Store, found: RawBuilder<unknown>): Promise<number> {
  const counted = sql<{ total: number }>`select count(*) as total from (${found}) as found`;
  return (await counted.execute(store.read)).rows[0]?.total ?? 0;
}

export async function findHits(
  store: Store,
  request: SearchRequest,
): Promise<{ hits: Hit[]; total: number }> {
  const { query, order, newestId, roughTotal } = request;
  let ids = await findIdRange(store.read, query, newestId);
  // The full-text index can then skip the mail of other times.
  const isDated = dateRangesOf(query).length > 0 && splitText(query).text !== null;
  const dated = isDated ? await loadBlocks(store.read, query, ids) : null;
  if (dated) ids = idsOf(spanOf(dated.map(({ block }) => block)), ids);

  const total = roughTotal ? MANY_MATCHES + 1 : await count(store, selectFound(store, query, ids));
  if (total === 0) return { hits: [], total };
  if (roughTotal ? !(await hasManyLately(store, query, ids)) : total <= MANY_MATCHES) {
    const few = await findAmongFew(store, request, ids);
    if (few.total <= MANY_MATCHES) return few;
  }
  const hits =
    order !== 'relevance' && isBlockwise(query)
      ? await findByBlocks(store, request, ids, dated ?? (await loadBlocks(store.read, query, ids)))
      : await findAmong(store, request, ids);
  return { hits, total };
}

/** The dates of the newest mails among `ids` that match, the latest first. */
export async function findLatestDates(
  store: Store,
  query: Query,
  ids: IdRange,
  limit: number,
): Promise<number[]> {
  const request = {
    query,
    newestId: ids.last,
    order: 'date',
    limit,
    after: null,
    isBackwards: false,
  } as const;
  const hits = isBlockwise(query)
    ? await findByBlocks(store, request, ids, await loadBlocks(store.read, query, ids))
    : await findAmong(store, request, ids);
  return hits.map(({ date }) => date);
}
