import { asError } from 'catch-unknown';
import type { Context } from '../src/http/context.ts';
import { HttpError } from '../src/http/errors.ts';
import { readsThrough } from '../src/http/read-client.ts';
import { laneOf, type ReadResult } from '../src/http/reads.ts';
import { createServer } from '../src/http/server.ts';
import { loadPlugins } from '../src/plugins.ts';
import { PARSING_LIMITS } from './extractor-pool.ts';
import { OverLimit, ProcessPool, QueueFull } from './processes/pool.ts';
import type { ReadTask } from './searcher.ts';

/** Neither lane may take all of the processes, so slow searches leave one to the pages, and the reverse. */
const READING_PROCESSES = 3;
const PER_LANE = { running: READING_PROCESSES - 1, waiting: 500 };
const PROCESS_IDLE_MS = 600_000;
/** Most reads end in this time by themselves, which costs less than starting another process. */
const CANCELLED_READ_GRACE_MS = 1000;
/** A page parses its mail again, so it needs as much memory as a parser. */
const { megabytes } = PARSING_LIMITS;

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
    minProcesses: 1,
    maxProcesses: READING_PROCESSES,
    perLane: PER_LANE,
    idleMs: PROCESS_IDLE_MS,
    graceMs: CANCELLED_READ_GRACE_MS,
  });
  const reads = readsThrough((request, signal) =>
    pool.run({ location: settings.store, request }, { lane: laneOf(request), signal }).catch(refuse),
  );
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
