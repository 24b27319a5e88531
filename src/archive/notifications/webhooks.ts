import { parseQuery } from '../../query/parse.ts';
import type { Store } from '../../store/dialect/dialect.ts';
import type { EventType } from '../../store/durable-schema.ts';
import { countOutbox, endBackoff, loadDue, loadFailedEvents } from '../../store/events/outbox.ts';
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
import { withoutSecrets } from '../../webhooks/address.ts';
import { sendTest } from '../../webhooks/deliver.ts';
import type { Sender } from '../../webhooks/sender.ts';
import { createSecret } from '../../webhooks/sign.ts';
import { NotFound } from '../errors.ts';
import { toIso } from '../phrases/time.ts';
import { findHints } from '../search/hints.ts';
import { inTransaction, type Transaction } from '../transaction.ts';
import { testRequest } from './test-request.ts';
import { webhookUnsubscribeUrl } from './unsubscribe.ts';
import { toTarget, type NewWebhook } from './webhook-target.ts';
import { HOUR_MS } from '../../store/time.ts';

export type { NewWebhook };
export { WEBHOOK_FORMATS, WEBHOOK_STATUSES } from '../../store/durable-schema.ts';
export { ATTEMPTS_KEPT } from '../../store/events/webhooks.ts';

function toAttemptRecord({ started, ...attempt }: Attempt) {
  return { date: toIso(started), ...attempt };
}

export async function describeWebhook(db: Database, row: WebhookRow) {
  const [last] = await loadAttempts(db, row.id, 1);
  const [next] = row.status === 'active' ? await loadDue(db, row.id, Number.MAX_SAFE_INTEGER, 1) : [];
  return {
    id: row.id,
    url: withoutSecrets(row.url, row.format),
    format: row.format,
    events: (row.events?.split(',') ?? null) as EventType[] | null,
    query: row.query,
    series: row.series,
    allowPrivate: row.allow_private === 1,
    status: row.status,
    created: toIso(row.created),
    pending: await countOutbox(db, row.id, 'pending'),
    failed: await countOutbox(db, row.id, 'failed'),
    nextTry: next ? toIso(Math.max(next.due, row.held_until, Date.now())) : null,
    nextDigest: row.next_digest === null ? null : toIso(row.next_digest),
    lastError: last?.error ?? null,
  };
}

export type WebhookRecord = Awaited<ReturnType<typeof describeWebhook>>;

export async function findWebhook(db: Database, id: number): Promise<WebhookRow> {
  const row = await loadWebhook(db, id);
  if (!row) throw new NotFound(`there is no webhook ${id}`);
  return row;
}

/** Contributors may have thousands of watches, so those are listed only on request. */
export async function listWebhooks(db: Database, { watches = false } = {}): Promise<WebhookRecord[]> {
  const rows = (await loadWebhooks(db)).filter(({ owner }) => (owner !== null) === watches);
  return Promise.all(rows.map((row) => describeWebhook(db, row)));
}

export function saveWebhook(
  { db, now }: Transaction,
  webhook: NewWebhook,
  watch?: Pick<WebhookRow, 'owner' | 'series'>,
): Promise<WebhookRow> {
  const { events, query, allowPrivate } = webhook;
  return insertWebhook(db, {
    ...toTarget(webhook, now),
    ...watch,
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
}

export async function addWebhook(store: Store, webhook: NewWebhook) {
  const { query } = webhook;
  if (query) parseQuery(query, Date.now());
  // An unknown list is no error, since its first mail may be still to come.
  const hints = await findHints(store.read, query ?? '');
  return inTransaction(store, async (tx) => {
    const row = await saveWebhook(tx, webhook);
    return { ...(await describeWebhook(tx.db, row)), secret: row.secret, hints };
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

/** Sends a test request now, and returns the attempt. */
export async function testWebhook(store: Store, sender: Sender, id: number, origin: string) {
  const webhook = await findWebhook(store.read, id);
  const request = testRequest(webhook, await webhookUnsubscribeUrl(store, origin, webhook));
  return toAttemptRecord(await sendTest(store, sender, webhook, request));
}
