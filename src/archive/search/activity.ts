import { groupBy } from '../../common/group-by.ts';
import type { Store } from '../../store/dialect/dialect.ts';
import { countByList } from '../../store/read/lists.ts';
import { countByDay } from '../../store/search/matching.ts';
import { queryOf } from './search.ts';
import { toIso } from '../read/time.ts';

export interface Month {
  /** Such as 2019-03, in UTC. */
  month: string;
  messages: number;
  patches: number;
}

/** The months in which mail matches a query, oldest first. */
export async function monthlyActivity(
  store: Store,
  { q, list }: { q: string; list?: string },
): Promise<Month[]> {
  const days = await countByDay(store, queryOf(q, list));
  return [...groupBy(days, ({ day }) => new Date(day * 86_400_000).toISOString().slice(0, 7))].map(
    ([month, inMonth]) => ({
      month,
      messages: inMonth.reduce((sum, { messages }) => sum + messages, 0),
      patches: inMonth.reduce((sum, { patches }) => sum + patches, 0),
    }),
  );
}

export async function listOverview(store: Store, _options: object) {
  return (await countByList(store.read)).map((list) => ({
    ...list,
    first: toIso(list.first),
    last: toIso(list.last),
  }));
}
