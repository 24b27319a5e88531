import type { Verifier } from '../src/archive/authenticity/verifier.ts';
import { backOff } from '../src/queue/back-off.ts';
import type { JobType } from '../src/queue/jobs.ts';
import {
  listDueVerifications,
  loadDueVerifications,
  postponeVerification,
} from '../src/store/authenticity/verifications.ts';
import type { Store } from '../src/store/dialect/dialect.ts';
import { indexLater } from '../src/store/ingest/pending.ts';

const RETRIES = { firstMs: 2000, longestMs: 3_600_000 };
const CONCURRENCY = 8;

/** Asks DNS again for mail that was indexed without an answer. Once there is one, the mail is indexed again with it. */
export function verifyJobs(store: Store, verifier: Verifier): JobType {
  return {
    name: 'verify',
    concurrency: CONCURRENCY,
    due: async () => (await listDueVerifications(store.read, Date.now(), 4 * CONCURRENCY)).map(String),
    async run(id) {
      const raw = Number(id);
      const canFinish = await verifier.canFinish(raw);
      await store.write(async (db) => {
        const tries = ((await loadDueVerifications(db, [raw]))[0]?.tries ?? 0) + 1;
        await postponeVerification(db, raw, tries, Date.now() + backOff(RETRIES, tries));
        if (canFinish) await indexLater(db, [{ raw, isNews: false }]);
      });
    },
  };
}
