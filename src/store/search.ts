import { sql, type RawBuilder } from 'kysely';
import { wantedText, type Query, type TextField } from '../query/tree.ts';
import { inChunks } from './chunks.ts';
import { toCondition } from './conditions.ts';
import type { Store } from './dialect/dialect.ts';

import type { Database } from './schema.ts';

export const ORDERS = ['date', 'relevance'] as const;
export type Order = (typeof ORDERS)[number];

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
  /** Mail stored after this id is left out, so that later pages agree with the first. */
  newestId: number;
}

/** Where a word counts most. A word found only in a quote adds nothing. */
const WEIGHTS: [TextField[], number][] = [
  [['subject'], 8],
  [['added', 'removed', 'func'], 4],
  [['body', 'sender', 'mid'], 2],
];
const SCORED_TERMS = 6;
/** The two databases put NULL at opposite ends. */
const BY_POSITION = sql`coalesce(position, -1)`;

/**
 * A score that depends on the mail alone. BM25 would shift as mail arrives, which breaks paging,
 * and would differ between databases.
 */
function relevance(query: Query, { fullText }: Store): RawBuilder<number> {
  const points = wantedText(query)
    .slice(0, SCORED_TERMS)
    .flatMap((term) =>
      WEIGHTS.flatMap(([weighted, weight]) => {
        const fields = weighted.filter((field) => term.fields.includes(field));
        if (fields.length === 0) return [];
        return sql`case when messages.id in ${fullText.matching({ ...term, fields })} then ${sql.lit(weight)} else 0 end`;
      }),
    );
  return sql<number>`(${sql.join([...points, sql`case when kind = 'reply' then 0 else 3 end`], sql` + `)})`;
}

function selectMatching(store: Store, query: Query) {
  return store.read.selectFrom('messages').where(toCondition(query, store.fullText));
}

/** Which of a few mails match. */
export async function filterMatching(
  db: Database,
  { fullText }: Store,
  query: Query,
  ids: Iterable<number>,
): Promise<Set<number>> {
  const rows = await inChunks(ids, (chunk) => {
    const within = { first: Math.min(...chunk), last: Math.max(...chunk) };
    return db
      .selectFrom('messages')
      .select('id')
      .where('id', 'in', chunk)
      .where(toCondition(query, { matching: (text) => fullText.matching(text, within) }));
  });
  return new Set(rows.map(({ id }) => id));
}

export async function countMatching(store: Store, query: Query, newestId: number): Promise<number> {
  const { count } = await selectMatching(store, query)
    .where(sql`messages.id + 0`, '<=', newestId)
    .select((eb) => eb.fn.countAll<number>().as('count'))
    .executeTakeFirstOrThrow();
  return count;
}

export function findHits(
  store: Store,
  { query, order, limit, after, newestId }: SearchRequest,
): Promise<Hit[]> {
  const scored = selectMatching(store, query)
    // Adding 0 keeps the planner from walking the table by id when the date index would serve.
    .where(sql`messages.id + 0`, '<=', newestId)
    .select([
      'id',
      'date',
      (order === 'relevance' ? relevance(query, store) : sql.lit<number>(0)).as('score'),
    ]);
  const columns = order === 'relevance' ? (['score', 'date', 'id'] as const) : (['date', 'id'] as const);
  let hits = store.read.selectFrom(scored.as('hits')).selectAll().limit(limit);
  if (after) {
    hits = hits.where(
      sql`(${sql.join(columns.map((column) => sql.ref(column)))})`,
      '<',
      sql`(${sql.join(columns.map((column) => after[column]))})`,
    );
  }
  for (const column of columns) hits = hits.orderBy(column, 'desc');
  return hits.execute();
}

/** The ids of all matching mail, oldest first, optionally with the rest of their threads. */
export async function findAll(store: Store, query: Query, wholeThreads = false): Promise<number[]> {
  const matching = selectMatching(store, query);
  const chosen = wholeThreads
    ? store.read.selectFrom('messages').where('thread', 'in', matching.select('thread'))
    : matching;
  const rows = await chosen.select('id').orderBy('date').orderBy(BY_POSITION).orderBy('message_id').execute();
  return rows.map(({ id }) => id);
}

/** Counts by day, since the two databases share no way to name a month. */
export function countByDay(store: Store, query: Query) {
  return selectMatching(store, query)
    .where(sql`date + 0`, '>', 0)
    .select((eb) => [
      sql<number>`date / 86400000`.as('day'),
      eb.fn.countAll<number>().as('messages'),
      eb.fn.countAll<number>().filterWhere('kind', '=', 'patch').as('patches'),
    ])
    .groupBy('day')
    .orderBy('day')
    .execute();
}

export async function threadIds(db: Database, thread: number): Promise<number[]> {
  const rows = await db
    .selectFrom('messages')
    .select('id')
    .where('thread', '=', thread)
    .orderBy('date')
    .orderBy(BY_POSITION)
    .execute();
  return rows.map(({ id }) => id);
}
