import { sql } from 'kysely';
import type { Query } from '../../query/tree.ts';
import { inChunks } from '../chunks.ts';
import type { FullText, Store } from '../dialect/dialect.ts';
import type { Database } from '../schema.ts';
import { textMatcher, toCondition } from './conditions.ts';
import { DAY_MS } from '../time.ts';

/** The two databases put NULL at opposite ends. */
const BY_POSITION = sql`coalesce(position, -1)`;

function selectMatching(store: Store, query: Query) {
  return store.read.selectFrom('messages').where(toCondition(query, textMatcher(store.fullText)));
}

/** Returns the ids among `ids` whose mails match. It is meant for small sets. */
export async function filterMatching(
  db: Database,
  fullText: FullText,
  query: Query,
  ids: Iterable<number>,
): Promise<Set<number>> {
  const rows = await inChunks(ids, (chunk) => {
    const within = { first: Math.min(...chunk), last: Math.max(...chunk) };
    return db
      .selectFrom('messages')
      .select('id')
      .where('id', 'in', chunk)
      .where(toCondition(query, textMatcher(fullText, { within })));
  });
  return new Set(rows.map(({ id }) => id));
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
      sql<number>`date / ${sql.lit(DAY_MS)}`.as('day'),
      eb.fn.countAll<number>().as('messages'),
      eb.fn.countAll<number>().filterWhere('kind', '=', 'patch').as('patches'),
    ])
    .groupBy('day')
    .orderBy('day')
    .execute();
}

/** Returns the ids of the mails in a thread, oldest first. */
export async function loadThreadIds(db: Database, thread: number): Promise<number[]> {
  const rows = await db
    .selectFrom('messages')
    .select('id')
    .where('thread', '=', thread)
    .orderBy('date')
    .orderBy(BY_POSITION)
    .execute();
  return rows.map(({ id }) => id);
}

/** The id and date of the newest mail that matches. */
export function findLatest(store: Store, query: Query) {
  return selectMatching(store, query)
    .select(['id', 'date'])
    .orderBy('date', 'desc')
    .limit(1)
    .executeTakeFirst();
}
