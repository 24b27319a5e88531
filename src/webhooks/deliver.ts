import { asError } from 'catch-unknown';
import { backOff } from '../queue/back-off.ts';
import type { Store } from '../store/dialect/dialect.ts';
import { nextDigestTime, scheduleDigest } from '../store/events/digests.ts';
import { loadEventOrDigest, type DigestRow, type EventRow, type ThanksRow } from '../store/events/events.ts';
import { loadDue, updateOutboxEntry, type OutboxRow } from '../store/events/outbox.ts';
import type { Database } from '../store/schema.ts';
import {
  loadWebhook,
  saveAttempts,
  updateWebhook,
  type Attempt,
  type WebhookRow,
} from '../store/events/webhooks.ts';
import type { SendOutcome } from './outcome.ts';
import { MAX_TRIES, overloadDelay, RETRIES } from './schedule.ts';
import type { Sender } from './sender.ts';
import type { WebhookRequest } from './sign.ts';

const EVENTS_PER_TURN = 100;
/** A turn is saved in one transaction, so after a crash a receiver may get this much of it again. */
const TURN_MS = 250;

/** Builds the request for an event. Returns undefined if there is nothing to send, as after the mail was removed. */
export type RequestComposer = (
  event: EventRow | DigestRow | ThanksRow,
  webhook: WebhookRow,
) => Promise<WebhookRequest | undefined>;

interface Try {
  entry: OutboxRow;
  outcome: SendOutcome | undefined;
}

function toAttempt(event: number | null, { started, milliseconds, status, error }: SendOutcome): Attempt {
  return { event, started, milliseconds, status, error };
}

function nextStep({ entry, outcome }: Try): Partial<OutboxRow> {
  if (!outcome) return { status: 'skipped' };
  const tries = entry.tries + 1;
  if (!outcome.error) return { tries, status: 'delivered' };
  if (tries >= MAX_TRIES || outcome.verdict === 'refused') return { tries, status: 'failed' };
  return { tries, due: outcome.started + outcome.milliseconds + backOff(RETRIES, tries) };
}

/** Returns how the outcomes of a turn change the webhook as a whole. Only the last can be an overload. */
function nextPace(webhook: WebhookRow, outcomes: SendOutcome[]): Partial<WebhookRow> {
  const last = outcomes.at(-1);
  if (last?.verdict === 'gone') return { status: 'disabled' };
  const overloads = outcomes.some(({ error }) => !error) ? 0 : webhook.overloads;
  if (last?.heldUntil) return { overloads, held_until: last.heldUntil };
  if (last?.verdict !== 'overloaded') return { overloads };
  return { overloads: overloads + 1, held_until: Date.now() + overloadDelay(overloads + 1) };
}

async function saveTries(db: Database, id: number, tries: Try[], attempts: Attempt[]): Promise<void> {
  const webhook = await loadWebhook(db, id);
  if (!webhook) return;
  for (const each of tries) await updateOutboxEntry(db, each.entry, nextStep(each));
  if (attempts.length > 0) await saveAttempts(db, id, attempts);
  const outcomes = tries.flatMap(({ outcome }) => outcome ?? []);
  const change = nextPace(webhook, outcomes);
  if (webhook.next_digest !== null && outcomes.some(({ error }) => !error))
    change.next_digest = nextDigestTime(webhook.next_digest, Date.now());
  await updateWebhook(db, id, change);
}

/** An event that cannot be read fails like any other, or it would block all that follow it. */
async function tryEvent(
  store: Store,
  sender: Sender,
  compose: RequestComposer,
  webhook: WebhookRow,
  id: number,
): Promise<SendOutcome | undefined> {
  const event = await loadEventOrDigest(store.read, id);
  try {
    const message = event && (await compose(event, webhook));
    return message && (await sender.send(webhook, message));
  } catch (cause) {
    if (store.isOutage(cause)) throw cause;
    const error = `cannot read the event: ${asError(cause).message}`;
    return { started: Date.now(), milliseconds: 0, status: null, error };
  }
}

function endsTurn({ verdict, heldUntil }: SendOutcome): boolean {
  return verdict === 'gone' || verdict === 'overloaded' || !!heldUntil;
}

/** Gives one webhook a turn: sends what is due, oldest first and one at a time. Its job's lease keeps other senders out. */
export async function deliverDue(
  store: Store,
  sender: Sender,
  compose: RequestComposer,
  id: number,
): Promise<Attempt[]> {
  const webhook = await loadWebhook(store.read, id);
  const started = Date.now();
  if (webhook?.status !== 'active' || webhook.held_until > started) return [];
  const { next_digest } = webhook;
  if (next_digest !== null && next_digest <= started)
    await store.write((db) => scheduleDigest(db, id, next_digest, started));

  const tries: Try[] = [];
  for (const entry of await loadDue(store.read, id, started, EVENTS_PER_TURN)) {
    const outcome = await tryEvent(store, sender, compose, webhook, entry.event);
    tries.push({ entry, outcome });
    if ((outcome && endsTurn(outcome)) || Date.now() - started > TURN_MS) break;
  }
  const attempts = tries.flatMap(({ entry, outcome }) => (outcome ? toAttempt(entry.event, outcome) : []));
  if (tries.length > 0) await store.write((db) => saveTries(db, id, tries, attempts));
  return attempts;
}

/** Sends a test request now and without retries, whatever the webhook's status. */
export async function sendTest(
  store: Store,
  sender: Sender,
  webhook: WebhookRow,
  request: WebhookRequest,
): Promise<Attempt> {
  const attempt = toAttempt(null, await sender.send(webhook, request));
  await store.write((db) => saveTries(db, webhook.id, [], [attempt]));
  return attempt;
}
