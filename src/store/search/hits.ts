// One page of a search, and its total. Neither may visit each match's row when most mail matches.
import { sql, type RawBuilder } from 'kysely';
import { partsOf, positiveTextTerms, type Order, type Query, type TextField } from '../../query/tree.ts';
import type { Store } from '../dialect/dialect.ts';
import { isTextOnly, textMatcher, toCondition } from './conditions.ts';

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
  /** How many mails match. */
  total: number;
}

/** Where a word counts most. A word found only in a quote adds nothing. */
const WEIGHTS: [TextField[], number][] = [
  [['subject'], 8],
  [['added', 'removed', 'func'], 4],
  [['body', 'sender', 'mid'], 2],
];
const SCORED_TERMS = 6;
/** Any mail that is not a reply scores this much more. */
const NON_REPLY_BONUS = 3;

/**
 * A score that depends on the mail alone. BM25 would shift as mail arrives, which breaks paging,
 * and would differ between databases.
 */
function relevance(query: Query, { fullText }: Store): RawBuilder<number> {
  const points = positiveTextTerms(query)
    .slice(0, SCORED_TERMS)
    .flatMap((term) =>
      WEIGHTS.flatMap(([weighted, weight]) => {
        const fields = weighted.filter((field) => term.fields.includes(field));
        if (fields.length === 0) return [];
        return sql`case when messages.id in ${fullText.matching({ ...term, fields })} then ${sql.lit(weight)} else 0 end`;
      }),
    );
  return sql<number>`(${sql.join([...points, sql`case when kind = 'reply' then 0 else ${sql.lit(NON_REPLY_BONUS)} end`], sql` + `)})`;
}

/** If this share of the archive matches, scanning the newest mail fills a page sooner than sorting the matches. */
const COMMON_SHARE = 0.02;
/** The scan covers this many times the mail that should fill a page, since matches are unevenly spread. */
const SCAN_MARGIN = 4;

export async function countMatching(store: Store, query: Query, newestId: number): Promise<number> {
  const parts = partsOf(query, 'and');
  const text = parts.filter(isTextOnly);
  const lists = parts.flatMap((part) => (part.type === 'exact' && part.field === 'list' ? part.value : []));
  const onLists = lists.map(
    (list) => sql`exists (select 1 from message_lists where message = found.id and list = ${list})`,
  );
  // Adding 0 keeps the planner from walking the table by id when another index would serve.
  const isOlder = sql`id + 0 <= ${newestId}`;
  const rows =
    text.length > 0 && text.length + lists.length === parts.length
      ? sql`${store.fullText.matching({ type: 'and', parts: text })} as found where ${sql.join([isOlder, ...onLists], sql` and `)}`
      : sql`messages where ${toCondition(query, textMatcher(store.fullText))} and ${isOlder}`;
  const counted = await sql<{ count: number }>`select count(*) as count from ${rows}`.execute(store.read);
  return counted.rows[0]?.count ?? 0;
}

function isAfter(columns: readonly (keyof Hit)[], after: Hit | null, rises = false) {
  if (!after) return sql<boolean>`1 = 1`;
  return sql<boolean>`(${sql.join(columns.map((column) => sql.ref(column)))}) ${rises ? sql`>` : sql`<`} (${sql.join(columns.map((column) => after[column]))})`;
}

function selectHits(
  store: Store,
  { query, order, limit, after, isBackwards, newestId }: SearchRequest,
  matches: ReturnType<typeof textMatcher>,
  since?: number,
) {
  const scored = store.read
    .selectFrom('messages')
    .where(toCondition(query, matches))
    .where(sql`messages.id + 0`, '<=', newestId)
    .$if(since !== undefined, (chosen) => chosen.where('date', '>=', since ?? 0))
    .select([
      'id',
      'date',
      (order === 'relevance' ? relevance(query, store) : sql.lit<number>(0)).as('score'),
    ]);
  const columns = order === 'relevance' ? (['score', 'date', 'id'] as const) : (['date', 'id'] as const);
  const rises = (order === 'oldest') !== isBackwards;
  let hits = store.read
    .selectFrom(scored.as('hits'))
    .selectAll()
    .where(isAfter(columns, after, rises))
    .limit(limit);
  for (const column of columns) hits = hits.orderBy(column, rises ? 'asc' : 'desc');
  return hits.execute();
}

/** The ids and the earliest date of the next mails in order of date. */
async function nextByDate({ read }: Store, after: Hit | null, count: number) {
  const next = read
    .selectFrom('messages')
    .select(['id', 'date'])
    .where(isAfter(['date', 'id'], after));
  return read
    .selectFrom(next.orderBy('date', 'desc').orderBy('id', 'desc').limit(count).as('next'))
    .select((eb) => [eb.fn.min('id').as('first'), eb.fn.max('id').as('last'), eb.fn.min('date').as('since')])
    .executeTakeFirstOrThrow();
}

export async function findHits(store: Store, request: SearchRequest): Promise<Hit[]> {
  const { query, order, limit, after, isBackwards, newestId, total } = request;
  const share = total / newestId;
  if (total === 0) return [];
  if (order !== 'date' || isBackwards || share < COMMON_SHARE || !partsOf(query, 'and').some(isTextOnly))
    return selectHits(store, request, textMatcher(store.fullText));

  // Mail is stored in about the order of its dates, so the full-text index can skip most of its matches.
  const { since, ...within } = await nextByDate(store, after, Math.ceil((SCAN_MARGIN * limit) / share));
  if (since === null) return [];
  const recent = await selectHits(
    store,
    request,
    textMatcher(store.fullText, { within, isFilter: true }),
    since + 1,
  );
  return recent.length === limit
    ? recent
    : selectHits(store, request, textMatcher(store.fullText, { isFilter: true }));
}
