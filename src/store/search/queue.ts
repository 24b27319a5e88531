import { sql } from 'kysely';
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
