import { once } from 'node:events';
import { Piscina } from 'piscina';
import { asError } from 'catch-unknown';
import { readsThrough, type ReadRequest } from '../src/http/reads.ts';
import type { Context } from '../src/http/context.ts';
import { createServer } from '../src/http/server.ts';

/** There are several threads, so that a slow query does not hold up the quick ones. */
const SEARCH_THREADS = 3;
const MAX_WAITING_SEARCHES = 500;
const THREAD_IDLE_MS = 600_000;

/** Gives up on a read without terminating its thread. A read that has not begun by then is skipped. */
function runToItsEnd(pool: Piscina, request: ReadRequest, signal: AbortSignal) {
  const abandoned = new Int32Array(new SharedArrayBuffer(4));
  const givingUp = once(signal, 'abort').then(() => {
    Atomics.store(abandoned, 0, 1);
    signal.throwIfAborted();
  });
  return Promise.race([pool.run({ ...request, abandoned }), givingUp]);
}

export async function startApi(context: Omit<Context, 'reads'>) {
  const { settings } = context;
  const canTerminate =
    'url' in settings.store ||
    (await import('../src/store/dialect/sqlite-connection.ts')).canTerminateThreads;
  const pool = new Piscina({
    filename: new URL('searcher.js', import.meta.url).href,
    workerData: settings.store,
    minThreads: 1,
    maxThreads: SEARCH_THREADS,
    maxQueue: MAX_WAITING_SEARCHES,
    idleTimeout: THREAD_IDLE_MS,
    // With atomics, an idle thread would sleep through its own database callbacks.
    atomics: 'disabled',
  });
  const reads = readsThrough((request, signal) =>
    canTerminate ? pool.run(request, { signal }) : runToItsEnd(pool, request, signal),
  );
  const server = await createServer({ ...context, reads });
  const stop = async () => {
    await server.close();
    await (canTerminate ? pool.destroy() : pool.close({ force: true }));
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
