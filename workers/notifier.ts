import type { Logger } from 'pino';
import { expireEvents } from '../src/archive/events/retention.ts';
import type { ViewParser } from '../src/archive/parse/views.ts';
import type { JobType } from '../src/queue/jobs.ts';
import { startSweeper } from '../src/queue/sweeper.ts';
import type { Store } from '../src/store/dialect/dialect.ts';
import { dueWebhooks } from '../src/store/events/outbox.ts';
import { DAY_MS, HOUR_MS } from '../src/store/time.ts';
import { deliverDue } from '../src/webhooks/deliver.ts';
import type { Sender } from '../src/webhooks/sender.ts';
import { createComposer, type Addressing } from './composer.ts';

/** Each webhook runs one job at a time, so this many receivers can hang before any other waits. */
const WEBHOOKS_AT_ONCE = 256;

export function notifyJobs(
  store: Store,
  sender: Sender,
  addressing: Addressing,
  log: Logger,
  parser?: ViewParser,
): JobType {
  const compose = createComposer(store, addressing, parser);
  return {
    name: 'notify',
    concurrency: WEBHOOKS_AT_ONCE,
    needsLease: true,
    due: async () => (await dueWebhooks(store.read, Date.now())).map(String),
    async run(id) {
      const attempts = await deliverDue(store, sender, compose, Number(id));
      const failures = attempts.filter(({ error }) => error);
      const counts = { webhook: Number(id), delivered: attempts.length - failures.length };
      if (failures.length > 0)
        log.warn({ ...counts, failed: failures.length, reason: failures.at(-1)?.error }, 'a webhook failed');
      else if (attempts.length > 0) log.info(counts, 'delivered events');
    },
  };
}

/** Deletes old events now and every hour. Returns a function that stops it. */
export function startEventExpiry(store: Store, days: number, log: Logger): () => Promise<void> {
  const stopping = new AbortController();
  async function expire(): Promise<void> {
    const events = await expireEvents(store, Date.now() - days * DAY_MS, stopping.signal);
    if (events > 0) log.info({ events }, 'deleted old events');
  }
  const sweeper = startSweeper(expire, HOUR_MS, (err) => log.error({ err }, 'cannot delete old events'));
  return () => {
    stopping.abort();
    return sweeper.stop();
  };
}
