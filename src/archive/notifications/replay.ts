import { parsePeriod } from '../../query/dates.ts';
import type { Store } from '../../store/dialect/dialect.ts';
import { loadDigestsSince } from '../../store/events/digests.ts';
import { listEvents, loadEventOrDigest } from '../../store/events/events.ts';
import { dropDeliveries, loadFailedEvents, rescheduleDeliveries } from '../../store/events/outbox.ts';
import type { WebhookRow } from '../../store/events/webhooks.ts';
import type { Database } from '../../store/schema.ts';
import { BadInput, NotFound } from '../errors.ts';
import { inTransaction, type Transaction } from '../transaction.ts';
import { filterEvents } from '../events/enqueue.ts';
import { findWebhook } from './webhooks.ts';

const EVENTS_PER_TRANSACTION = 1000;

export interface ReplayRequest {
  event?: number;
  since?: string;
  failed?: boolean;
}

function parseTime(typed: string): number {
  const time = parsePeriod(typed, Date.now())?.start;
  if (time === undefined)
    throw new BadInput(
      `expected a time such as 2024-03-25T14:30:00Z, 2024-03-25 or 2.hours.ago, got "${typed}"`,
    );
  return time;
}

/** Each digest shows the queue as it is when it is sent, so the latest stands for the earlier ones. */
async function chooseDigest(db: Database, id: number, since: string | undefined): Promise<number[]> {
  if (since !== undefined) return (await loadDigestsSince(db, id, parseTime(since))).slice(-1);
  const failed = await loadFailedEvents(db, id);
  await dropDeliveries(db, id, failed);
  return failed.slice(-1);
}

/** Schedules events for delivery again, and returns how many. An event given by id bypasses the webhook's filters. */
export async function replayEvents(
  store: Store,
  id: number,
  { event, since, failed }: ReplayRequest,
): Promise<number> {
  if ([event !== undefined, since !== undefined, failed].filter(Boolean).length !== 1)
    throw new BadInput('give exactly one of event, since and failed');
  const schedule = async (choose: (tx: Transaction, webhook: WebhookRow) => Promise<number[]>) =>
    inTransaction(store, async (tx) => {
      const chosen = await choose(tx, await findWebhook(tx.db, id));
      await rescheduleDeliveries(tx.db, id, chosen, tx.now);
      return chosen.length;
    });
  const { format } = await findWebhook(store.read, id);
  const isDigest = format === 'digest';
  if (event !== undefined) {
    const row = await loadEventOrDigest(store.read, event);
    if (!row || (row.type === 'digest') !== isDigest || (row.type === 'thanks') !== (format === 'thanks'))
      throw new NotFound(`there is no ${isDigest ? 'digest' : 'event'} ${event}`);
    return schedule(async () => [event]);
  }
  if (isDigest) return schedule(({ db }) => chooseDigest(db, id, since));
  if (since === undefined) return schedule(({ db }) => loadFailedEvents(db, id));

  const range = { since: parseTime(since), limit: EVENTS_PER_TRANSACTION };
  let count = 0;
  for (let after: number | undefined = 0; after !== undefined;) {
    const events = await listEvents(store.read, { ...range, after });
    count += await schedule((tx, webhook) => filterEvents(tx, webhook, events));
    after = events[EVENTS_PER_TRANSACTION - 1]?.id;
  }
  return count;
}
