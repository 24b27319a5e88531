import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'pino';
import { RETRY_DELAY_MS, type Dispatcher, type JobType } from './jobs.ts';
import { startSweeper } from './sweeper.ts';

/** The interval is short, because without Redis a poller in another process cannot wake this one. */
const SWEEP_INTERVAL_MS = 200;

/** Runs jobs in this process. */
export function startLocalDispatcher(jobTypes: JobType[], log: Logger): Dispatcher {
  const lanes = jobTypes.map((jobType) => ({ jobType, running: new Map<string, Promise<void>>() }));

  async function runJob(jobType: JobType, id: string): Promise<void> {
    try {
      await jobType.run(id);
    } catch (err) {
      log.error({ err, job: `${jobType.name}-${id}` }, 'a job failed and will run again');
      await sleep(RETRY_DELAY_MS);
    }
  }

  async function sweep(): Promise<void> {
    for (const { jobType, running } of lanes) {
      if (running.size >= jobType.concurrency) continue;
      const waiting = (await jobType.due()).filter((id) => !running.has(id));
      for (const id of waiting.slice(0, jobType.concurrency - running.size)) {
        const job = runJob(jobType, id).then(() => {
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
