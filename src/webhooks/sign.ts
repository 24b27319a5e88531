import { randomBytes } from 'node:crypto';
import { Webhook } from 'standardwebhooks';
import type { WebhookRow } from '../store/events/webhooks.ts';

export interface WebhookRequest {
  /** The id is the same on every try, so that a receiver can drop repeats. */
  id: string;
  body: string;
  /** Only a mail has one. */
  subject?: string;
  /** The URL at which one click stops such mail. */
  unsubscribe?: string | undefined;
  /** Makes a mail an answer to the last of these Message-IDs. The webhook's own address then gets a copy. */
  reply?: { to: string; references: string[] };
}

export function createSecret(): string {
  return `whsec_${randomBytes(32).toString('base64')}`;
}

/** Returns the signature headers of the Standard Webhooks specification. */
export function sign(
  { secret, old_secret, old_secret_until }: WebhookRow,
  { id, body }: WebhookRequest,
  now: number,
) {
  const secrets = old_secret && now < old_secret_until ? [secret, old_secret] : [secret];
  return {
    'webhook-id': id,
    'webhook-timestamp': String(Math.floor(now / 1000)),
    'webhook-signature': secrets.map((each) => new Webhook(each).sign(id, new Date(now), body)).join(' '),
  };
}
