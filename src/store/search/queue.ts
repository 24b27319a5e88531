import { sql } from 'kysely';
import type { Party } from '../../assemble/turn.ts';
import type { Query } from '../../query/tree.ts';
import type { Store } from '../dialect/dialect.ts';
import { textMatcher, toCondition } from './conditions.ts';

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

/** Counts the open series that wait on each party, and how many of them have had mail since a time. */
export function countQueueParts(store: Store, query: Query, silentBefore: number) {
  return selectOpen(store, query)
    .select((eb) => [
      'waiting_on',
      eb.fn.countAll<number>().as('count'),
      eb.fn.countAll<number>().filterWhere('last_activity', '>=', silentBefore).as('active'),
    ])
    .groupBy('waiting_on')
    .execute();
}

interface PartRequest {
  part: Party | 'silent';
  silentBefore: number;
  limit: number;
  offset: number;
}

/** Lists the silent series, or the others that wait on one party, in the order of `listQueue`. */
export function listQueuePart(
  store: Store,
  query: Query,
  { part, silentBefore, limit, offset }: PartRequest,
) {
  const open = selectOpen(store, query);
  const inPart =
    part === 'silent'
      ? open.where('last_activity', '<', silentBefore)
      : open.where('waiting_on', '=', part).where('last_activity', '>=', silentBefore);
  return inPart
    .select(['messages.id', 'message_id as key'])
    .orderBy('waiting_since')
    .orderBy('message_id')
    .limit(limit)
    .offset(offset)
    .execute();
}
