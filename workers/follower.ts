import { asError } from 'catch-unknown';
import type { Logger } from 'pino';
import { listDueFollows } from '../src/archive/follows/schedule.ts';
import type { Extractor } from '../src/archive/parse/extract.ts';
import type { ImportObserver } from '../src/archive/ingest/import.ts';
import type { Indexer } from '../src/archive/ingest/indexer.ts';
import type { JobType } from '../src/queue/jobs.ts';
import type { Settings } from '../src/settings/settings.ts';
import type { WebClient } from '../src/sources/web/client.ts';
import type { Store } from '../src/store/dialect/dialect.ts';

/** `signal` aborts a long sync, which resumes at the next start. */
export function followJobs(
  store: Store,
  extract: Extractor,
  { followSeconds, keepsNoArchive }: Settings,
  { signal, indexer }: { signal: AbortSignal; indexer: Indexer },
  log: Logger,
): JobType {
  const listDue = () => listDueFollows(store.read, followSeconds * 1000);
  let client: WebClient | undefined;
  return {
    name: 'follow',
    // A few, so that a long first sync or a server that hangs does not hold up the other hosts.
    concurrency: 4,
    due: async () => (await listDue()).map(({ id }) => String(id)),
    async run(id) {
      // Another process may have synced it while the job waited.
      const follow = (await listDue()).find((each) => each.id === Number(id));
      if (!follow) return;
      // A daemon that follows nothing does not load the sources.
      const { syncFollow } = await import('../src/archive/follows/sync.ts');
      client ??= new (await import('../src/sources/web/client.ts')).WebClient();
      const about = { follow: follow.id, url: follow.url };
      const observer: ImportObserver = {
        progressed() {},
        setAside() {},
        skipped: ({ origin, skipped }) => log.warn({ ...about, origin, reason: skipped }, 'skipped'),
      };
      try {
        const counts = await syncFollow(store, extract, follow, {
          client,
          signal,
          observer,
          keepsNoArchive,
          indexer,
        });
        const { read = 0, withdrawn = 0, held = 0 } = counts ?? {};
        if (read + withdrawn > 0) log.info({ ...about, read, withdrawn }, 'synced a follow');
        if (held > 0) log.warn({ ...about, held }, 'a mass withdrawal waits; see "patchtrail status"');
      } catch (error) {
        if (signal.aborted) return;
        if (store.isOutage(error)) throw error;
        log.error({ ...about, reason: asError(error).message }, 'cannot sync a follow');
      }
    },
  };
}
