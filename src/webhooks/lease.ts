import { randomUUID } from 'node:crypto';
import type { Store } from '../store/dialect/dialect.ts';
import { moveLeaseEnd, takeLease, type WebhookRow } from '../store/events/webhooks.ts';

/** The webhook of a killed worker waits for this long. A running worker renews its lease well before. */
const LEASE_MS = 6000;
const RENEWAL_MS = 2000;

/** Runs work as the only sender to a webhook in any process. Returns undefined if there is another. */
export async function withLease<Result>(
  store: Store,
  id: number,
  work: (webhook: WebhookRow) => Promise<Result>,
): Promise<Result | undefined> {
  const holder = randomUUID();
  const webhook = await store.write((db) => takeLease(db, id, holder, Date.now(), Date.now() + LEASE_MS));
  if (!webhook) return undefined;
  // If this write fails, the lease runs out by itself. The time is taken once the write lock is held.
  const moveEnd = (end: () => number) =>
    store.write((db) => moveLeaseEnd(db, id, holder, end())).catch(() => undefined);
  const renewal = setInterval(() => void moveEnd(() => Date.now() + LEASE_MS), RENEWAL_MS);
  try {
    return await work(webhook);
  } finally {
    clearInterval(renewal);
    await moveEnd(() => 0);
  }
}
