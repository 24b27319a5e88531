import { isIP } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { Queue, Worker } from 'bullmq';
import { Redis } from 'ioredis';
import type { Logger } from 'pino';
import pTimeout from 'p-timeout';
import { RETRY_DELAY_MS, type Dispatcher, type JobType } from './jobs.ts';
import { startSweeper } from './sweeper.ts';

export interface BullOptions {
  url: string;
  /** Keeps archives that share a Redis apart. */
  archiveId: string;
  /** This is false for a process that only hands out jobs. */
  works: boolean;
}

const SWEEP_INTERVAL_MS = 500;
/** A killed worker's job is handed out again once its lock runs out. */
const LOCK_MS = 6000;
const STALL_CHECK_MS = 2000;
const REDIS_TIMEOUT_MS = 3000;
/** An outage repeats its errors several times a second. */
const LOG_REPEAT_MS = 60_000;

/** Node sends no SNI unless it is given the name, and hosted Redis routes by it. An address may not be sent. */
function tlsOptions(url: string) {
  const { protocol, hostname } = new URL(url);
  const isName = !isIP(hostname.replace(/^\[(.*)\]$/, '$1'));
  return protocol === 'rediss:' && isName ? { tls: { servername: hostname } } : {};
}

/** A Redis that hangs, or whose host is gone, never fails a command by itself. */
function withTimeout<Result>(command: Promise<Result>): Promise<Result> {
  return pTimeout(command, { milliseconds: REDIS_TIMEOUT_MS, message: 'Redis does not answer' });
}

/** Hands out jobs through BullMQ. No job is kept once it ends: the database knows what is left. */
export function startBullDispatcher(
  jobTypes: JobType[],
  { url, archiveId, works }: BullOptions,
  log: Logger,
): Dispatcher {
  const loggedAt = new Map<string, number>();
  const report = (error: unknown) => {
    const reason = String(error);
    if (Date.now() - (loggedAt.get(reason) ?? 0) < LOG_REPEAT_MS) return;
    loggedAt.set(reason, Date.now());
    log.error({ reason }, 'cannot dispatch through Redis; work waits in the archive');
  };
  const options = { retryStrategy: (attempt: number) => Math.min(attempt * 100, 1000), ...tlsOptions(url) };
  const producer = new Redis(url, { ...options, enableOfflineQueue: false }).on('error', report);
  const consumer = works
    ? new Redis(url, { ...options, maxRetriesPerRequest: null }).on('error', report)
    : null;
  const prefix = `patchtrail-${archiveId}`;
  const running = new Set<Promise<void>>();
  let isStopped = false;

  async function runJob(jobType: JobType, id: string): Promise<void> {
    // A worker that is closing may still be handed a job, which the next sweep will find again.
    if (isStopped) return;
    const job = jobType.run(id).catch(async (err: unknown) => {
      log.error({ err, job: `${jobType.name}-${id}` }, 'a job failed and will run again');
      await sleep(RETRY_DELAY_MS);
    });
    running.add(job);
    await job;
    running.delete(job);
  }

  const lanes = jobTypes.map((jobType) => {
    const defaultJobOptions = { removeOnComplete: true, removeOnFail: true };
    const queue = new Queue<{ id: string }>(jobType.name, {
      connection: producer,
      prefix,
      defaultJobOptions,
    }).on('error', report);
    const worker =
      consumer &&
      new Worker<{ id: string }>(jobType.name, ({ data }) => runJob(jobType, data.id), {
        connection: consumer,
        prefix,
        concurrency: jobType.concurrency,
        lockDuration: LOCK_MS,
        stalledInterval: STALL_CHECK_MS,
        runRetryDelay: RETRY_DELAY_MS,
      })
        .on('error', report)
        .on('completed', () => sweeper.wake());
    return { jobType, queue, worker };
  });

  /** A Redis that is out of memory, or is a replica, still answers PING. */
  const tryWrite = () => withTimeout(producer.set(`${prefix}:probe`, '', 'PX', REDIS_TIMEOUT_MS));

  async function sweep(): Promise<void> {
    if (producer.status !== 'ready') return;
    for (const { jobType, queue } of lanes) {
      // BullMQ ignores an id that it holds already, so adding all that is due is safe.
      const jobs = (await jobType.due()).map((id) => ({
        name: jobType.name,
        data: { id },
        opts: { jobId: `${jobType.name}-${id}` },
      }));
      if (jobs.length > 0) await withTimeout(queue.addBulk(jobs));
    }
    if (loggedAt.size === 0) return;
    await tryWrite();
    loggedAt.clear();
    log.info('dispatching through Redis again');
  }

  const sweeper = startSweeper(sweep, SWEEP_INTERVAL_MS, report);
  producer.on('ready', sweeper.wake);
  return {
    wake: sweeper.wake,
    async check() {
      if (producer.status !== 'ready') throw new Error('Redis is not connected');
      await tryWrite().catch((error: unknown) => {
        report(error);
        throw error;
      });
    },
    async stop() {
      isStopped = true;
      await sweeper.stop();
      const closing = Promise.all(lanes.flatMap(({ worker }) => worker?.close() ?? []));
      await Promise.all(running);
      // With Redis down, BullMQ would wait for it for ever.
      await withTimeout(closing.then(() => Promise.all(lanes.map(({ queue }) => queue.close())))).catch(
        report,
      );
      producer.disconnect();
      consumer?.disconnect();
    },
  };
}
