// What lies with one user.
import { sum } from 'd3-array';
import type { Store } from '../../store/dialect/dialect.ts';
import { findAddresses, ownWorkQuery } from '../read/people.ts';
import { ownFilesQuery } from '../reviewers/own-files.ts';
import { newestRows, readQueueOverview, TURNS } from './queue-overview.ts';
import { search } from './search.ts';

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

async function readOpenSeries(store: Store, q: string, { list, limit }: MineOptions) {
  const queue = await readQueueOverview(store, { q, list, limit, parts: limit > 0 ? TURNS : [] });
  return { q, queue, total: sum(TURNS, (turn) => queue.counts[turn]), rows: newestRows(queue, limit) };
}

export async function readMine(store: Store, options: MineOptions) {
  const { name, email, list, limit } = options;
  const own = email && `waiting:author (${ownWorkQuery(await findAddresses(store, email))})`;
  const files = email && (await ownFilesQuery(store, { email }));
  return {
    handed: await readOpenSeries(store, toDelegateTerm(name), options),
    pulls: (
      await search(store, { q: `is:pull is:open ${toDelegateTerm(name)}`, list, limit, snippets: false })
    ).items,
    own: own ? await readOpenSeries(store, own, options) : null,
    inFiles: files ? await readOpenSeries(store, files, { ...options, list: undefined }) : null,
    unclaimed: await readOpenSeries(store, 'waiting:maintainer delegate:none', { ...options, limit: 0 }),
  };
}

export type Mine = Awaited<ReturnType<typeof readMine>>;
