import { setTimeout as sleep } from 'node:timers/promises';

const TIMEOUT_MS = 3000;

/** A server that hangs, or whose host is gone, never fails a request by itself. */
export function withTimeout<T>(server: string, work: Promise<T>): Promise<T> {
  const timeout = sleep(TIMEOUT_MS, undefined, { ref: false }).then(() => {
    throw new Error(`${server} does not answer`);
  });
  return Promise.race([work, timeout]);
}
