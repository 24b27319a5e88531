import { asError } from 'catch-unknown';
import type { Context } from '../src/http/context.ts';
import { HttpError } from '../src/http/errors.ts';
import { readsThrough } from '../src/http/read-client.ts';
import { laneOf } from '../src/http/read-costs.ts';
import type { ReadResult } from '../src/http/reads.ts';
import { createServer } from '../src/http/server.ts';
import { loadPlugins } from '../src/plugins.ts';
import { COMPILER_FLAGS, PARSING_LIMITS } from './extractor-pool.ts';
import { OverLimit, ProcessPool, QueueFull } from './processes/pool.ts';
import type { ReadTask } from './searcher.ts';

const READING_PROCESSES = 3;
/** No lane may take all of the processes, so slow searches leave one to the pages, and the reverse. */
const ALL_BUT_ONE = READING_PROCESSES - 1;
const LANES = {
  'pages of the known': { running: ALL_BUT_ONE, waiting: 500 },
  searches: { running: ALL_BUT_ONE, waiting: Infinity },
  'searches of the known': { running: ALL_BUT_ONE, waiting: 500 },
  // Strangers leave a process to those who are known, and their searches leave one to their pages.
  strangers: { running: ALL_BUT_ONE, waiting: Infinity, leavesOne: true },
  'pages of strangers': { running: ALL_BUT_ONE, waiting: 256 },
  'searches of strangers': { running: 1, waiting: 256 },
};
const PROCESS_IDLE_MS = 600_000;
/** Most reads end in this time by themselves, which costs less than starting another process. */
const CANCELLED_READ_GRACE_MS = 1000;
/** A page parses its mail again, so it needs as much memory as a parser. */
const { megabytes } = PARSING_LIMITS;
/**
 * With V8's own sizes, the garbage of ordinary pages bloats a process so far that it is replaced, and the next one
 * must compile all of its code again.
 */
const HEAP_FLAGS = [
  '--max-semi-space-size=8',
  '--heap-growing-percent=40',
  '--single-threaded-gc',
  // A small heap is collected often, which would drop the code of each kind of page that is not asked for all the time.
  '--no-flush-bytecode',
];

function lanesOf(kind: 'pages' | 'searches', isKnown: boolean): (keyof typeof LANES)[] {
  const ofAll = kind === 'searches' ? [kind] : [];
  return isKnown ? [...ofAll, `${kind} of the known`] : [...ofAll, `${kind} of strangers`, 'strangers'];
}

function refuse(error: unknown): never {
  if (error instanceof QueueFull) throw new HttpError(503, 'too many requests are waiting; try again');
  if (error instanceof OverLimit)
    throw new HttpError(503, `the request took over ${megabytes} MB of memory; ask for less`);
  throw error;
}

export async function startApi(context: Omit<Context, 'reads'>) {
  const { settings } = context;
  const pool = new ProcessPool<ReadTask, ReadResult>({
    entry: new URL('searcher.js', import.meta.url),
    limits: { megabytes },
    nodeFlags: [...COMPILER_FLAGS, ...HEAP_FLAGS],
    // glibc would keep the freed memory of each of V8's threads apart.
    env: { MALLOC_ARENA_MAX: '1', ...process.env },
    minProcesses: 1,
    maxProcesses: READING_PROCESSES,
    lanes: LANES,
    idleMs: PROCESS_IDLE_MS,
    graceMs: CANCELLED_READ_GRACE_MS,
  });
  const reads = readsThrough((request, signal, { isKnown, charge }) => {
    const options = { lanes: lanesOf(laneOf(request), isKnown), isUrgent: isKnown, signal, onSpent: charge };
    return pool.run({ location: settings.store, request }, options).catch(refuse);
  });
  await loadPlugins('routes');
  const server = await createServer({ ...context, reads });
  const stop = async () => {
    await server.close();
    await pool.close();
  };
  try {
    return { url: await server.listen({ host: settings.host, port: settings.port }), stop };
  } catch (error) {
    await stop();
    const reason = asError(error).message;
    throw new Error(
      `cannot listen at PATCHTRAIL_HOST and PATCHTRAIL_PORT (${settings.host}:${settings.port}): ${reason}`,
    );
  }
}
