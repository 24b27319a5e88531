import type { Logger } from 'pino';
import {
  finishSomeThreads,
  hasOutdated,
  hasUnfinishedThreads,
  upgradeSomeMails,
} from '../src/archive/index/catch-up.ts';
import { indexBatch } from '../src/archive/index/index-batch.ts';
import type { Extractor } from '../src/archive/parse/extract.ts';
import type { JobType } from '../src/queue/jobs.ts';
import type { Store } from '../src/store/dialect/dialect.ts';
import { hasBacklog, listPendingBatches } from '../src/store/ingest/pending.ts';

export function indexJobs(store: Store, extract: Extractor, log: Logger): JobType {
  return {
    name: 'index',
    // One batch commits while the parser works on one and has the next at hand.
    concurrency: 3,
    due: async () => (await listPendingBatches(store.read)).map(String),
    async run(batch) {
      const mails = await indexBatch(store, extract, Number(batch));
      if (mails > 0) log.info({ mails }, 'indexed mail');
    },
  };
}

/** Old mail is brought up to date by one job at a time, which leaves room for new mail. */
export function catchUpJobs(store: Store, extract: Extractor, log: Logger): JobType {
  return {
    name: 'catch-up',
    concurrency: 1,
    async due() {
      if (await hasOutdated(store.read)) return ['mail'];
      // The last batch of a backlog settles what the others have deferred.
      return (await hasUnfinishedThreads(store.read)) && !(await hasBacklog(store.read)) ? ['threads'] : [];
    },
    async run(what) {
      if (what === 'threads') await finishSomeThreads(store);
      else log.info({ mails: await upgradeSomeMails(store, extract) }, 'read old mail again');
    },
  };
}
