import { sql } from 'kysely';
import type { Party } from '../../assemble/turn.ts';
import { partsOf, type Query } from '../../query/tree.ts';
import type { IdRange, Store } from '../dialect/dialect.ts';
import { textMatcher, toCondition } from './conditions.ts';
import { isList } from './found.ts';

/** A place in the queue. The Message-ID breaks ties, so that the order of arrival cannot. */
export interface QueuePosition {
  since: number;
  key: string;
}

/** The open series whose key mails match. */
function selectOpen({ read, fullText }: Store, query: Query) {
  return read
    .selectFrom('series_status')
    .innerJoin('messages', 'messages.id', 'series_status.series')
    .where('waiting_on', 'is not', null)
    .where(toCondition(query, textMatcher(fullText, { isFilter: true })));
}

/** Lists open series, the one that has waited longest first. */
export function listQueue(store: Store, query: Query, limit: number, after?: QueuePosition) {
  return selectOpen(store, query)
    .select(['waiting_since as since', 'message_id as key'])
    .$narrowType<{ since: number }>()
    .$if(after !== undefined, (rows) =>
      rows.where(sql<boolean>`(waiting_since, message_id) > (${after?.since}, ${after?.key})`),
    )
    .orderBy('waiting_since')
    .orderBy('message_id')
    .limit(limit)
    .execute();
}

export function countQueue(store: Store, query: Query) {
  return selectOpen(store, query)
    .select((eb) => ['waiting_on', eb.fn.countAll<number>().as('count')])
    .groupBy('waiting_on')
    .execute();
}

/** What sets a series apart from those that the turns show. */
interface Folding {
  silentBefore: number;
  finishedReasons: string[];
}

const hasReason = (reasons: string[]) => sql<boolean>`waiting_reason in (${sql.join(reasons)})`;

/** Counts the series of each turn by part. They all have key mails among `ids`. */
export async function countQueueParts(
  store: Store,
  query: Query,
  ids: IdRange,
  { silentBefore, finishedReasons }: Folding,
) {
  const isFinished = hasReason(finishedReasons);
  // Lists are known by id, so most queues are counted without a visit to any mail's row.
  // Appending '' keeps the planner from walking an index of all open series instead of these ids.
  const open = partsOf(query, 'and').every(isList)
    ? sql`(select series as id, waiting_on, waiting_reason, last_activity from series_status
        where series between ${ids.first} and ${ids.last} and waiting_on || '' is not null) as messages
        where ${toCondition(query, textMatcher(store.fullText))}`
    : sql`${selectOpen(store, query).select(['waiting_on', 'waiting_reason', 'last_activity'])} as matching`;
  const { rows } = await sql<{
    turn: Party;
    active: number;
    finished: number;
    silent: number;
  }>`select waiting_on || '' as turn,
    count(*) filter (where last_activity >= ${silentBefore} and not ${isFinished}) as active,
    count(*) filter (where ${isFinished}) as finished,
    count(*) filter (where last_activity < ${silentBefore} and not ${isFinished}) as silent from ${open} group by 1`.execute(
    store.read,
  );
  return rows;
}

/** Where a page starts: after a place, or before it if it is read backwards. */
export interface QueueCursor extends QueuePosition {
  isBackwards: boolean;
}

interface PartRequest extends Folding {
  part: Party | 'finished' | 'silent';
  /** Narrows the silent series to those that wait on this party. */
  turn?: Party;
  limit: number;
  offset?: number;
  cursor?: QueueCursor;
}

/** Lists the series of one part, the newest wait first unless it reads backwards. */
export function listQueuePart(
  store: Store,
  query: Query,
  { part, turn, silentBefore, finishedReasons, limit, offset = 0, cursor }: PartRequest,
) {
  const open = selectOpen(store, query);
  const isFinished = hasReason(finishedReasons);
  const unfinished = open.where((eb) => eb.not(isFinished));
  const inPart =
    part === 'silent'
      ? (turn ? unfinished.where('waiting_on', '=', turn) : unfinished).where(
          'last_activity',
          '<',
          silentBefore,
        )
      : part === 'finished'
        ? open.where(isFinished)
        : unfinished.where('waiting_on', '=', part).where('last_activity', '>=', silentBefore);
  // Adding 0 keeps the planner from walking past every silent series in order of waiting.
  const since = sql`waiting_since + 0`;
  const [direction, beyond] = cursor?.isBackwards ? (['asc', '>'] as const) : (['desc', '<'] as const);
  const sorted = part === 'silent' ? sql`waiting_since` : since;
  return inPart
    .select(['messages.id', 'waiting_since as since', 'message_id as key'])
    .$narrowType<{ since: number }>()
    .$if(cursor !== undefined, (rows) =>
      rows.where(sql<boolean>`(${sorted}, message_id) ${sql.raw(beyond)} (${cursor?.since}, ${cursor?.key})`),
    )
    .orderBy(sorted, direction)
    .orderBy('message_id', direction)
    .limit(limit)
    .offset(offset)
    .execute();
}
