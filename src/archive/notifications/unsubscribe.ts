// Each mail has a key that stops its like, with no session. It names a webhook or a mailed link, and is signed by it.
import { createHmac, timingSafeEqual } from 'node:crypto';
import { findLink, setStopped, type LinkRow } from '../../store/contributors/links.ts';
import type { Store } from '../../store/dialect/dialect.ts';
import { deleteWebhook, loadWebhook, updateWebhook, type WebhookRow } from '../../store/events/webhooks.ts';
import type { Database } from '../../store/schema.ts';
import { mailAddressOf } from '../../webhooks/address.ts';
import { isListAddress } from '../people/list-address.ts';
import { inTransaction } from '../transaction.ts';
import { mailedUrl } from './mailed-urls.ts';

const SIGNATURE_LENGTH = 32;

const keyOf = (name: string, secret: string) =>
  `${name}-${createHmac('sha256', secret).update(`stop ${name}`).digest('hex').slice(0, SIGNATURE_LENGTH)}`;

const stopKeyOfWebhook = ({ id, secret }: WebhookRow) => keyOf(`w${id}`, secret);
const stopKeyOfLink = ({ id, stop_key }: LinkRow) => keyOf(`l${id}`, stop_key);

export const linkUnsubscribeUrl = (origin: string, link: LinkRow) =>
  mailedUrl(origin, 'unsubscribe', stopKeyOfLink(link));

/** Mail to a list has none, since any of its readers could stop it for all. */
export async function webhookUnsubscribeUrl(
  store: Store,
  origin: string,
  webhook: WebhookRow,
): Promise<string | undefined> {
  const address = mailAddressOf(webhook.url);
  if (!address || (await isListAddress(store, address.toLowerCase()))) return undefined;
  return mailedUrl(origin, 'unsubscribe', stopKeyOfWebhook(webhook));
}

const isSame = (a: string, b: string) =>
  a.length === b.length && timingSafeEqual(Buffer.from(a), Buffer.from(b));

export type Subscription = { webhook: WebhookRow } | { link: LinkRow };

/** What a key would stop. Undefined if it is wrong, or if that is gone. */
export async function findSubscription(db: Database, key: string): Promise<Subscription | undefined> {
  const [, kind, id] = /^([wl])(\d{1,15})-[\da-f]+$/.exec(key) ?? [];
  if (kind === 'l') {
    const link = await findLink(db, { id: Number(id) });
    return link && isSame(key, stopKeyOfLink(link)) ? { link } : undefined;
  }
  const webhook = kind && (await loadWebhook(db, Number(id)));
  if (!webhook) return undefined;
  const secrets = [webhook.secret, webhook.old_secret ?? webhook.secret];
  return secrets.some((secret) => isSame(key, stopKeyOfWebhook({ ...webhook, secret })))
    ? { webhook }
    : undefined;
}

/** Deletes a watch, disables an operator's webhook, or stops the links to an address. `resumes` allows those again. */
export async function unsubscribe(
  store: Store,
  key: string,
  resumes = false,
): Promise<Subscription | undefined> {
  // A wrong key does not get the write lock.
  const found = await findSubscription(store.read, key);
  if (found && resumes && 'webhook' in found) return undefined;
  if (found)
    await inTransaction(store, async ({ db, now }) => {
      if ('link' in found) await setStopped(db, found.link.address, resumes ? null : now);
      else if (found.webhook.owner !== null) await deleteWebhook(db, found.webhook.id);
      else await updateWebhook(db, found.webhook.id, { status: 'disabled' });
    });
  return found;
}
