import type { Logger } from 'pino';
import { matchSomePatches } from '../src/archive/landing/match-patches.ts';
import { syncIntervalMs } from '../src/archive/landing/mirrors.ts';
import { syncRepository } from '../src/archive/repositories/sync.ts';
import type { ViewParser } from '../src/archive/parse/views.ts';
import { GitError } from '../src/git/process.ts';
import type { JobType } from '../src/queue/jobs.ts';
import type { Store } from '../src/store/dialect/dialect.ts';
import { loadUnmatched } from '../src/store/landing/fingerprints.ts';
import { loadRepositories } from '../src/store/landing/repositories.ts';
import { summariseInThread } from './commit-thread.ts';

export function matchJobs(store: Store, parser: ViewParser): JobType {
  return {
    name: 'match',
    concurrency: 1,
    due: async () => ((await loadUnmatched(store.read, 1)).length > 0 ? ['patches'] : []),
    async run() {
      await matchSomePatches(store, parser);
    },
  };
}

/** `signal` aborts a long sync, which resumes at the next start. */
export function syncJobs(
  store: Store,
  parser: ViewParser,
  intervalMs: number,
  signal: AbortSignal,
  log: Logger,
): JobType {
  return {
    name: 'sync',
    concurrency: 2,
    due: async () =>
      (await loadRepositories(store.read)).flatMap(({ id, path, tried_at }) =>
        tried_at + syncIntervalMs(path, intervalMs) <= Date.now() ? String(id) : [],
      ),
    async run(id) {
      const repository = Number(id);
      try {
        const counts = await syncRepository(store, repository, {
          signal,
          parser,
          summarise: summariseInThread,
        });
        if (counts.read + counts.dropped > 0) log.info({ repository, ...counts }, 'synced a repository');
      } catch (error) {
        if (error instanceof GitError)
          log.error({ repository, reason: error.message }, 'cannot sync a repository');
        else if (!signal.aborted) throw error;
      }
    },
  };
}
