import { areHashesDue, hashSomeIds } from '../src/archive/old-links/hashes.ts';
import type { JobType } from '../src/queue/jobs.ts';
import type { Store } from '../src/store/dialect/dialect.ts';

export function hashJobs(store: Store): JobType {
  return {
    name: 'id-hashes',
    concurrency: 1,
    due: async () => ((await areHashesDue(store.read)) ? ['next'] : []),
    run: () => hashSomeIds(store),
  };
}
