import { NotFound } from '../archive/errors.ts';
import { readEventPage } from '../archive/events/read.ts';
import { repairPatch } from '../archive/landing/repair.ts';
import { compareSeries } from '../archive/read/compare-series.ts';
import { summariseLists } from '../archive/read/lists.ts';
import { describePerson } from '../archive/read/people.ts';
import { monthlyActivity } from '../archive/search/activity.ts';
import { decodeCursor, findMatchingIds, search } from '../archive/search/search.ts';
import { parseQuery } from '../query/parse.ts';
import type { Store } from '../store/dialect/dialect.ts';
import type { MessageRow } from '../store/schema.ts';
import { HttpError, publicMessage, statusOf } from './errors.ts';
import { renderMail, renderRepair, renderSeries, renderThread } from './pages/render-mail.ts';

async function readPerson(store: Store, { email }: { email: string }) {
  const person = await describePerson(store, { email });
  if (!person) throw new NotFound(`no mail names ${email}`);
  return person;
}

/** A client can make these reads expensive, so the server runs them on worker threads. */
const READS = {
  search,
  activity: monthlyActivity,
  lists: summariseLists,
  person: readPerson,
  events: readEventPage,
  findAll: findMatchingIds,
  compare: (store: Store, { from, to }: Record<'from' | 'to', MessageRow>) =>
    compareSeries(store.read, from, to),
  repair: repairPatch,
  mailPage: renderMail,
  repairPage: renderRepair,
  threadPage: renderThread,
  seriesPage: renderSeries,
};

type ReadName = keyof typeof READS;
type Options<N extends ReadName> = Parameters<(typeof READS)[N]>[1];
export type ReadRequest = { [N in ReadName]: { name: N; options: Options<N> } }[ReadName];
export type Reads = <N extends ReadName>(name: N, options: Options<N>) => ReturnType<(typeof READS)[N]>;

/** Errors lose their class between threads, so an error that the client caused is sent as a value. */
type ReadResult = { value: unknown } | { statusCode: number; message: string };

const READ_TIMEOUT_MS = 20_000;

/** Runs one read on the current thread. A worker thread calls this. */
export async function runRead(
  store: Store | Promise<Store>,
  { name, options }: ReadRequest,
): Promise<ReadResult> {
  try {
    return { value: await READS[name](await store, options as never) };
  } catch (error) {
    if (!(error instanceof Error) || statusOf(error) === 500) throw error;
    return { statusCode: statusOf(error), message: publicMessage(error) };
  }
}

/** Gives routes their `reads` function, which passes each request to `run` under a time limit. */
export function readsThrough(run: (request: ReadRequest, signal: AbortSignal) => Promise<ReadResult>): Reads {
  const read = async (name: ReadName, options: object) => {
    // A bad query or cursor is refused here, so that it does not wait for a free thread.
    if ('q' in options && typeof options.q === 'string') parseQuery(options.q, Date.now());
    if ('cursor' in options && typeof options.cursor === 'string' && options.cursor)
      decodeCursor(options.cursor);
    const signal = AbortSignal.timeout(READ_TIMEOUT_MS);
    const result = await run({ name, options } as ReadRequest, signal).catch((error: unknown) => {
      if (signal.aborted)
        throw new HttpError(
          503,
          `the request took over ${READ_TIMEOUT_MS / 1000} seconds; ask for less or try again`,
        );
      if (error instanceof Error && error.message.includes('queue is at limit'))
        throw new HttpError(503, 'too many requests are waiting; try again');
      throw error;
    });
    if ('statusCode' in result) throw new HttpError(result.statusCode, result.message);
    return result.value;
  };
  return read as Reads;
}
