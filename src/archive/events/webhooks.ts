import { parsePeriod } from '../../query/dates.ts';
import { parseQuery } from '../../query/parse.ts';
import type { Store } from '../../store/dialect/dialect.ts';
import type { EventType } from '../../store/durable-schema.ts';
import { listEvents, loadEvents } from '../../store/events/events.ts';
import {
  countOutbox,
  endBackoff,
  rescheduleDeliveries,
  loadDue,
  loadFailedEvents,
} from '../../store/events/outbox.ts';
import {
  deleteWebhook,
  insertWebhook,
  loadAttempts,
  loadWebhook,
  loadWebhooks,
  updateWebhook,
  type Attempt,
  type WebhookRow,
} from '../../store/events/webhooks.ts';
import { bit, type Database } from '../../store/schema.ts';
import { isPrivateHost, withoutSecrets } from '../../webhooks/address.ts';
import { sendTest } from '../../webhooks/deliver.ts';
import type { Sender } from '../../webhooks/sender.ts';
import { createSecret } from '../../webhooks/sign.ts';
import { BadInput, NotFound } from '../errors.ts';
import { toIso } from '../read/time.ts';
import { findHints } from '../search/hints.ts';
import { inTransaction, type Transaction } from '../transaction.ts';
import { filterEvents } from './enqueue.ts';
import { HOUR_MS } from '../../store/time.ts';

export { WEBHOOK_STATUSES } from '../../store/durable-schema.ts';
export { ATTEMPTS_KEPT } from '../../store/events/webhooks.ts';

/** After a rotation, requests are also signed with the old secret for this long. */
export const DEFAULT_OVERLAP_HOURS = 24;
export const MAX_OVERLAP_HOURS = 720;

const MAX_URL_LENGTH = 2000;
const EVENTS_PER_TRANSACTION = 1000;

export interface NewWebhook {
  url: string;
  events?: EventType[] | null;
  query?: string | null;
  allowPrivate?: boolean;
}

function toAttemptRecord({ started, ...attempt }: Attempt) {
  return { date: toIso(started), ...attempt };
}

export async function describeWebhook(db: Database, row: WebhookRow) {
  const [last] = await loadAttempts(db, row.id, 1);
  const [next] = row.status === 'active' ? await loadDue(db, row.id, Number.MAX_SAFE_INTEGER, 1) : [];
  return {
    id: row.id,
    url: withoutSecrets(row.url),
    events: (row.events?.split(',') ?? null) as EventType[] | null,
    query: row.query,
    allowPrivate: row.allow_private === 1,
    status: row.status,
    created: toIso(row.created),
    pending: await countOutbox(db, row.id, 'pending'),
    failed: await countOutbox(db, row.id, 'failed'),
    nextTry: next ? toIso(Math.max(next.due, row.held_until, Date.now())) : null,
    lastError: last?.error ?? null,
  };
}

export type WebhookRecord = Awaited<ReturnType<typeof describeWebhook>>;

export async function findWebhook(db: Database, id: number): Promise<WebhookRow> {
  const row = await loadWebhook(db, id);
  if (!row) throw new NotFound(`there is no webhook ${id}`);
  return row;
}

export async function listWebhooks(db: Database): Promise<WebhookRecord[]> {
  return Promise.all((await loadWebhooks(db)).map((row) => describeWebhook(db, row)));
}

export async function addWebhook(store: Store, { url, events, query, allowPrivate }: NewWebhook) {
  const target = url.length <= MAX_URL_LENGTH ? URL.parse(url) : null;
  if (target?.protocol !== 'https:' && target?.protocol !== 'http:')
    throw new BadInput(`a webhook needs an http or https URL of at most ${MAX_URL_LENGTH} characters`);
  if (!allowPrivate && isPrivateHost(target.hostname))
    throw new BadInput(
      `${target.hostname} is a loopback, private or link-local address; the operator can allow it with "webhook add --allow-private"`,
    );
  if (query) parseQuery(query, Date.now());
  // An unknown list is no error, since its first mail may be still to come.
  const hints = await findHints(store.read, query ?? '');
  return inTransaction(store, async ({ db, now }) => {
    const row = await insertWebhook(db, {
      url: target.href,
      events: events?.join() ?? null,
      query: query?.replaceAll('\0', ' ').trim() || null,
      allow_private: bit(allowPrivate),
      status: 'active',
      secret: createSecret(),
      old_secret: null,
      old_secret_until: 0,
      held_until: 0,
      created: now,
    });
    return { ...(await describeWebhook(db, row)), secret: row.secret, hints };
  });
}

export function removeWebhook(store: Store, id: number): Promise<void> {
  return inTransaction(store, async ({ db }) => {
    await deleteWebhook(db, (await findWebhook(db, id)).id);
  });
}

export function setWebhookStatus(
  store: Store,
  id: number,
  status: 'active' | 'paused',
): Promise<WebhookRecord> {
  return inTransaction(store, async ({ db, now }) => {
    await updateWebhook(db, id, { status, held_until: 0, overloads: 0 });
    if (status === 'active') await endBackoff(db, id, now);
    return describeWebhook(db, await findWebhook(db, id));
  });
}

/** Requests are signed with both secrets until the overlap ends. */
export function rotateSecret(store: Store, id: number, overlapHours: number) {
  return inTransaction(store, async ({ db, now }) => {
    const { secret: old_secret } = await findWebhook(db, id);
    const change = {
      secret: createSecret(),
      old_secret,
      old_secret_until: now + overlapHours * HOUR_MS,
    };
    await updateWebhook(db, id, change);
    return { id, secret: change.secret, oldSecretUntil: toIso(change.old_secret_until) };
  });
}

/** Returns the latest attempts, newest first, and the events whose delivery failed for good. */
export async function readAttempts(db: Database, id: number, limit: number) {
  await findWebhook(db, id);
  return {
    items: (await loadAttempts(db, id, limit)).map(toAttemptRecord),
    failed: await loadFailedEvents(db, id),
  };
}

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
  if (event !== undefined) {
    if ((await loadEvents(store.read, [event])).length === 0)
      throw new NotFound(`there is no event ${event}`);
    return schedule(async () => [event]);
  }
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

/** Sends a test request now, and returns the attempt. */
export async function testWebhook(store: Store, sender: Sender, id: number) {
  return toAttemptRecord(await sendTest(store, sender, await findWebhook(store.read, id)));
}
