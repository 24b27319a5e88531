import type { Logger } from 'pino';
import { Verifier } from '../src/archive/authenticity/verifier.ts';
import { indexByJobs } from '../src/archive/ingest/indexer.ts';
import { FROM_SETTINGS } from '../src/archive/people/aliases.ts';
import { updateAliases } from '../src/archive/repositories/mailmap.ts';
import { openArchive } from '../src/plugins.ts';
import type { BullOptions } from '../src/queue/bull-dispatcher.ts';
import { leased, type Dispatcher, type JobType } from '../src/queue/jobs.ts';
import { startLocalDispatcher } from '../src/queue/local-dispatcher.ts';
import { linkOrigin, type Settings } from '../src/settings/settings.ts';
import { readMeta } from '../src/store/meta.ts';
import { createSender } from '../src/webhooks/sender.ts';
import { baseJobs } from './bases.ts';
import { startEpochUpkeep } from './epochs.ts';
import { startExtractorPool } from './extractor-pool.ts';
import { followJobs } from './follower.ts';
import { catchUpJobs, indexJobs } from './indexer.ts';
import { matchJobs, syncJobs } from './landing.ts';
import { notifyJobs, startEventExpiry } from './notifier.ts';
import { hashJobs } from './old-links.ts';
import type { Role } from './roles.ts';
import { verifyJobs } from './verifier.ts';

export interface Daemon {
  /** Where the API listens, when this process has that role. */
  url: string | undefined;
  stop(): Promise<void>;
}

async function startDispatcher(
  jobTypes: JobType[],
  { url, ...options }: Omit<BullOptions, 'url'> & { url: string | undefined },
  log: Logger,
): Promise<Dispatcher> {
  if (url === undefined) return startLocalDispatcher(options.works ? jobTypes : [], log);
  const { startBullDispatcher } = await import('../src/queue/bull-dispatcher.ts');
  return startBullDispatcher(jobTypes, { url, ...options }, log);
}

export async function startDaemon(settings: Settings, roles: Role[], log: Logger): Promise<Daemon> {
  const stops: (() => Promise<unknown>)[] = [];
  // Parts stop in reverse order, so that nothing outlives what it uses.
  const stop = async () => {
    for (const step of stops.toReversed()) await step();
  };
  try {
    const works = roles.includes('worker');
    const store = await openArchive(settings.store);
    stops.push(() => store.close());
    if (works) await updateAliases(store, FROM_SETTINGS, settings.aliases);
    const pool = startExtractorPool(works, { log });
    stops.push(() => pool.close());
    const sender = createSender({ smtp: settings.smtp });

    // The API comes first, because links in payloads need the port that it was given.
    let dispatcher: Dispatcher | undefined;
    let url: string | undefined;
    if (roles.includes('api')) {
      const queue = {
        wake: () => dispatcher?.wake(),
        check: () => dispatcher?.check() ?? Promise.reject(new Error('the daemon is starting')),
      };
      const api = await (
        await import('./api.ts')
      ).startApi({ store, dispatcher: queue, sender, settings, log });
      stops.push(() => api.stop());
      url = api.url;
      stops.push(startEpochUpkeep(store, settings, log));
    }

    const archiveId = (await readMeta(store.read, 'archive-id')) ?? '';
    const origin = linkOrigin(settings, url);
    const stopping = new AbortController();
    const indexer = indexByJobs(() => dispatcher?.wake());
    const verifier = new Verifier(store.read, settings.verifier);
    const jobTypes = [
      indexJobs(store, verifier.extend(pool.extract), log),
      verifyJobs(store, verifier),
      followJobs(store, pool.extract, settings, { signal: stopping.signal, indexer }, log),
      catchUpJobs(store, pool.extract, log),
      notifyJobs(store, sender, { archiveId, origin }, log, pool.parseViews),
      hashJobs(store),
      matchJobs(store, pool.parseViews),
      syncJobs(store, pool.parseViews, settings.syncSeconds * 1000, stopping.signal, log),
      ...baseJobs(store, pool.parseViews, stopping.signal, log),
    ].map((jobType) => leased(store, jobType));
    const started = await startDispatcher(jobTypes, { url: settings.redisUrl, archiveId, works }, log);
    dispatcher = started;
    // Requests are aborted, since a receiver that hangs would hold up the stop.
    stops.push(() => {
      stopping.abort();
      verifier.stop();
      return Promise.all([started.stop(), sender.close()]);
    });

    if (works && settings.eventRetentionDays > 0)
      stops.push(startEventExpiry(store, settings.eventRetentionDays, log));
    if (roles.includes('poller')) {
      stops.push((await import('./poller.ts')).startPoller(store, settings, log, () => started.wake()));
      const { lmtp } = settings;
      if (lmtp) {
        const listener = await (
          await import('./lmtp.ts')
        ).startLmtp(store, indexer, { ...settings, lmtp }, log);
        stops.push(() => listener.stop());
      }
    }
    return { url, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}
