import type { Logger } from 'pino';
import type { Dispatcher, JobSource } from '../src/queue/jobs.ts';
import { startLocalDispatcher } from '../src/queue/local-dispatcher.ts';
import type { Settings } from '../src/settings/settings.ts';
import type { Store } from '../src/store/dialect/dialect.ts';
import { openStore, readMeta } from '../src/store/open.ts';
import { startExtractorPool } from './extractor-pool.ts';
import { indexJobs } from './indexer.ts';

export type Role = 'poller' | 'worker' | 'api';

export interface Daemon {
  /** Where the API listens, when this process has that role. */
  url: string | undefined;
  stop(): Promise<void>;
}

async function startDispatcher(
  store: Store,
  sources: JobSource[],
  works: boolean,
  { redisUrl }: Settings,
  log: Logger,
): Promise<Dispatcher> {
  if (redisUrl === undefined) return startLocalDispatcher(works ? sources : [], log);
  const { startBullDispatcher } = await import('../src/queue/bull-dispatcher.ts');
  const archiveId = (await readMeta(store.read, 'archive-id')) ?? '';
  return startBullDispatcher(sources, { url: redisUrl, archiveId, works }, log);
}

export async function startDaemon(settings: Settings, roles: Role[], log: Logger): Promise<Daemon> {
  const stops: (() => Promise<unknown>)[] = [];
  // In the reverse of the order of starting, so that nothing outlives what it uses.
  const stop = async () => {
    for (const step of stops.toReversed()) await step();
  };
  try {
    const store = await openStore(settings.store);
    stops.push(() => store.close());
    const pool = startExtractorPool(roles.includes('worker'));
    stops.push(() => pool.close());
    const dispatcher = await startDispatcher(
      store,
      [indexJobs(store, pool.extract, log)],
      roles.includes('worker'),
      settings,
      log,
    );
    stops.push(() => dispatcher.stop());

    let url: string | undefined;
    if (roles.includes('api')) {
      const api = await (await import('./api.ts')).startApi(store, dispatcher, settings, log);
      stops.push(() => api.stop());
      url = api.url;
    }
    if (roles.includes('poller')) {
      stops.push(
        (await import('./poller.ts')).startPoller(store, settings.mailboxes, log, () => dispatcher.wake()),
      );
    }
    return { url, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}
