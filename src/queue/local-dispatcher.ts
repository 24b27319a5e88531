import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'pino';
import { RETRY_DELAY_MS, type Dispatcher, type JobType } from './jobs.ts';
import { startSweeper } from './sweeper.ts';

/** Short, because with no Redis a poller in another process has no way to call. */
const SWEEP_INTERVAL_MS = 200;

/** Runs jobs in this process. */
export function startLocalDispatcher(sources: JobType[], log: Logger): Dispatcher {
  const lanes = sources.map((source) => ({ source, running: new Map<string, Promise<void>>() }));

  async function runJob(source: JobType, id: string): Promise<void> {
    try {
      await source.run(id);
    } catch (err) {
      log.error({ err, job: `${source.name}-${id}` }, 'a job failed and will run again');
      await sleep(RETRY_DELAY_MS);
    }
  }

  async function sweep(): Promise<void> {
    for (const { source, running } of lanes) {
      if (running.size >= source.concurrency) continue;
      const waiting = (await source.due()).filter((id) => !running.has(id));
      for (const id of waiting.slice(0, source.concurrency - running.size)) {
        const job = runJob(source, id).then(() => {
          running.delete(id);
          sweeper.wake();
        });
        running.set(id, job);
      }
    }
  }

  const sweeper = startSweeper(sweep, SWEEP_INTERVAL_MS, (err) => log.error({ err }, 'cannot look for jobs'));
  return {
    wake: sweeper.wake,
    check: () => Promise.resolve(),
    async stop() {
      await sweeper.stop();
      await Promise.all(lanes.flatMap(({ running }) => [...running.values()]));
    },
  };
}
