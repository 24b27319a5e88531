import { group } from 'd3-array';
import type { Store } from '../../store/dialect/dialect.ts';
import { countByDay } from '../../store/search/matching.ts';
import { parseListQuery } from './search.ts';
import { DAY_MS } from '../../store/time.ts';

export interface Month {
  /** The month in UTC, such as 2019-03. */
  month: string;
  messages: number;
  patches: number;
}

/** The months in which mail matches a query, oldest first. */
export async function monthlyActivity(
  store: Store,
  { q, list }: { q: string; list?: string },
): Promise<Month[]> {
  const days = await countByDay(store, parseListQuery(q, list));
  return [...group(days, ({ day }) => new Date(day * DAY_MS).toISOString().slice(0, 7))].map(
    ([month, inMonth]) => ({
      month,
      messages: inMonth.reduce((sum, { messages }) => sum + messages, 0),
      patches: inMonth.reduce((sum, { patches }) => sum + patches, 0),
    }),
  );
}
