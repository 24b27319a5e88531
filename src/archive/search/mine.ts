// What lies with one user.
import { judgingSeries } from '../../query/series-terms.ts';
import type { Store } from '../../store/dialect/dialect.ts';
import { findByMessageIds } from '../../store/index/messages.ts';
import { countQueue, listQueue } from '../../store/search/queue.ts';
import { sum } from 'd3-array';
import { findAddresses, ownWorkQuery } from '../read/people.ts';
import { parseListQuery, search } from './search.ts';
import { readTriageRows } from './triage-rows.ts';

/** A query cannot hold a quotation mark, so the search ignores those in a name. */
export function toDelegateTerm(name: string): string {
  return /^\w[\w.@-]*$/.test(name) ? `delegate:${name}` : `delegate:"${name.replace(/["“”]/g, '')}"`;
}

interface MineOptions {
  name: string;
  email: string | null;
  list?: string;
  /** How many rows each part has at most. */
  limit: number;
}

/** Unlike the list's queue, this keeps the silent series, since someone expects an answer on each. */
async function readOpenSeries(store: Store, q: string, { list, limit }: MineOptions) {
  const query = judgingSeries(parseListQuery(q, list));
  const keys = (await listQueue(store, query, limit)).map(({ key }) => key);
  const idOf = new Map((await findByMessageIds(store.read, keys)).map((row) => [row.message_id, row.id]));
  return {
    q,
    total: sum(await countQueue(store, query), ({ count }) => count),
    rows: await readTriageRows(
      store.read,
      keys.flatMap((key) => idOf.get(key) ?? []),
    ),
  };
}

export async function readMine(store: Store, options: MineOptions) {
  const { name, email, list, limit } = options;
  const own = email && `waiting:author (${ownWorkQuery(await findAddresses(store, email))})`;
  return {
    handed: await readOpenSeries(store, toDelegateTerm(name), options),
    pulls: (
      await search(store, { q: `is:pull is:open ${toDelegateTerm(name)}`, list, limit, snippets: false })
    ).items,
    own: own ? await readOpenSeries(store, own, options) : null,
    unclaimed: await readOpenSeries(store, 'waiting:maintainer delegate:none', { ...options, limit: 0 }),
  };
}

export type Mine = Awaited<ReturnType<typeof readMine>>;
