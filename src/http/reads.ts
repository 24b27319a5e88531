import { readEventPage } from '../archive/events/read.ts';
import { repairPatch } from '../archive/landing/repair.ts';
import { compareSeries } from '../archive/read/compare-series.ts';
import { listOverview } from '../archive/read/lists.ts';
import { describePerson } from '../archive/read/people.ts';
import { monthlyActivity } from '../archive/search/activity.ts';
import { decodeCursor, findMatchingIds, search } from '../archive/search/search.ts';
import { parseQuery } from '../query/parse.ts';
import type { Store } from '../store/dialect/dialect.ts';
import type { MessageRow } from '../store/schema.ts';
import { HttpError, publicMessage, statusOf } from './errors.ts';
import { renderMail, renderRepair, renderSeries, renderThread } from './pages/render-mail.ts';

/** The reads whose cost the asker chooses. The server runs them on other threads. */
const READS = {
  search,
  activity: monthlyActivity,
  lists: listOverview,
  person: describePerson,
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

type Name = keyof typeof READS;
type Options<N extends Name> = Parameters<(typeof READS)[N]>[1];
export type ReadRequest = { [N in Name]: { name: N; options: Options<N> } }[Name];
export type Reads = <N extends Name>(name: N, options: Options<N>) => ReturnType<(typeof READS)[N]>;

/** Errors lose their class between threads, so one that the asker caused travels as a value. */
type Answer = { value: unknown } | { statusCode: number; message: string };

const READ_TIMEOUT_MS = 20_000;

export async function runRead(
  store: Store | Promise<Store>,
  { name, options }: ReadRequest,
): Promise<Answer> {
  try {
    return { value: await READS[name](await store, options as never) };
  } catch (error) {
    if (!(error instanceof Error) || statusOf(error) === 500) throw error;
    return { statusCode: statusOf(error), message: publicMessage(error) };
  }
}

export function readsThrough(run: (request: ReadRequest, signal: AbortSignal) => Promise<Answer>): Reads {
  const read = async (name: Name, options: object) => {
    // Bad input should not wait in line.
    if ('q' in options && typeof options.q === 'string') parseQuery(options.q, Date.now());
    if ('cursor' in options && typeof options.cursor === 'string' && options.cursor)
      decodeCursor(options.cursor);
    const signal = AbortSignal.timeout(READ_TIMEOUT_MS);
    const answer = await run({ name, options } as ReadRequest, signal).catch((error: unknown) => {
      if (signal.aborted)
        throw new HttpError(
          503,
          `this took over ${READ_TIMEOUT_MS / 1000} seconds; ask for less or try again`,
        );
      if (error instanceof Error && error.message.includes('queue is at limit'))
        throw new HttpError(503, 'too many requests are waiting; try again');
      throw error;
    });
    if ('statusCode' in answer) throw new HttpError(answer.statusCode, answer.message);
    return answer.value;
  };
  return read as Reads;
}
