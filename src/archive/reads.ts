import { parseQuery } from '../query/parse.ts';
import type { Store } from '../store/dialect/dialect.ts';
import { findAll } from '../store/search.ts';
import { listOverview, monthlyActivity } from './activity.ts';
import { readEventPage } from './events/read.ts';
import { describePerson } from './people.ts';
import { decodeCursor, queryOf, search, type SearchOptions } from './search.ts';

/** The reads whose cost the asker chooses. The server runs them on other threads. */
const READS = {
  search,
  activity: monthlyActivity,
  lists: listOverview,
  person: describePerson,
  events: readEventPage,
  findAll: (store: Store, { q, list, threads }: Pick<SearchOptions, 'q' | 'list'> & { threads?: boolean }) =>
    findAll(store, queryOf(q, list), threads),
};

type Name = keyof typeof READS;
type Options<N extends Name> = Parameters<(typeof READS)[N]>[1];
export type ReadRequest = { [N in Name]: { name: N; options: Options<N> } }[Name];
export type Reads = <N extends Name>(name: N, options: Options<N>) => ReturnType<(typeof READS)[N]>;

export const READ_TIMEOUT_MS = 20_000;

export class Overloaded extends Error {}

export function runRead(store: Store, { name, options }: ReadRequest): Promise<unknown> {
  return READS[name](store, options as never);
}

export function readsThrough(run: (request: ReadRequest, signal: AbortSignal) => Promise<unknown>): Reads {
  const read = async (name: Name, options: object) => {
    // Errors lose their class between threads, and bad input should not wait in line.
    if ('q' in options && typeof options.q === 'string') parseQuery(options.q, Date.now());
    if ('cursor' in options && typeof options.cursor === 'string' && options.cursor)
      decodeCursor(options.cursor);
    const signal = AbortSignal.timeout(READ_TIMEOUT_MS);
    return run({ name, options } as ReadRequest, signal).catch((error: unknown) => {
      if (signal.aborted)
        throw new Overloaded(
          `the search took over ${READ_TIMEOUT_MS / 1000} seconds; narrow it or try again`,
        );
      if (error instanceof Error && error.message.includes('queue is at limit'))
        throw new Overloaded('too many searches are waiting; try again');
      throw error;
    });
  };
  return read as Reads;
}
