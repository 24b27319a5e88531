// Checks where a new webhook is to deliver, and in which format.
import { unescape } from 'node:querystring';
import { isPlainAddress } from '../../mail/notification.ts';
import type { EventType, WebhookFormat } from '../../store/durable-schema.ts';
import { firstDigestTime } from '../../store/events/digests.ts';
import { HOUR_MS } from '../../store/time.ts';
import { isPrivateHost } from '../../webhooks/address.ts';
import { BadInput } from '../errors.ts';
import { DEFAULT_DIGEST_HOUR } from './defaults.ts';

const MAX_URL_LENGTH = 2000;

export interface NewWebhook {
  url: string;
  format?: WebhookFormat;
  digestHour?: number;
  events?: EventType[] | null;
  query?: string | null;
  allowPrivate?: boolean;
}

export function isMailTarget(url: string): boolean {
  return URL.parse(url)?.protocol === 'mailto:';
}

function toMailUrl(url: string): string {
  const address = unescape(url.trim().slice('mailto:'.length));
  if (!isPlainAddress(address))
    throw new BadInput(
      `expected one plain address with no "?" part, as in mailto:ada@example.org, got ${JSON.stringify(url)}`,
    );
  return `mailto:${address}`;
}

function toHttpUrl({ url, allowPrivate }: NewWebhook): string {
  const target = url.length <= MAX_URL_LENGTH ? URL.parse(url) : null;
  if (target?.protocol !== 'https:' && target?.protocol !== 'http:')
    throw new BadInput(
      `a webhook needs an http or https URL of at most ${MAX_URL_LENGTH} characters, or an address as in mailto:ada@example.org`,
    );
  if (!allowPrivate && isPrivateHost(target.hostname))
    throw new BadInput(
      `${target.hostname} is a loopback, private or link-local address; the operator can allow it with "webhook add --allow-private"`,
    );
  return target.href;
}

export function toTarget(webhook: NewWebhook, now: number) {
  const isMail = isMailTarget(webhook.url);
  const url = isMail ? toMailUrl(webhook.url) : toHttpUrl(webhook);
  const formats: [WebhookFormat, WebhookFormat] = isMail ? ['mail', 'digest'] : ['standard', 'chat'];
  const { format = formats[0], digestHour, events } = webhook;
  if (!formats.includes(format))
    throw new BadInput(
      `expected the format ${formats.join(' or ')} for ${isMail ? 'a mailto: address' : 'an HTTP URL'}, got "${format}"`,
    );
  if (format !== 'digest') {
    if (digestHour !== undefined) throw new BadInput('--digest-hour needs --format digest');
    return { url, format, next_digest: null };
  }
  if (events)
    throw new BadInput('a digest shows the queue and not events, so it takes --query but not --events');
  return { url, format, next_digest: firstDigestTime((digestHour ?? DEFAULT_DIGEST_HOUR) * HOUR_MS, now) };
}
