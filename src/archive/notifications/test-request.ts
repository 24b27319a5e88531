import { randomUUID } from 'node:crypto';
import type { WebhookRow } from '../../store/events/webhooks.ts';
import type { WebhookRequest } from '../../webhooks/sign.ts';
import { chatBody } from './chat.ts';
import { toMail } from './mail.ts';

/** What `webhook test` sends, in the webhook's format. */
export function testRequest({ id: webhook, format }: WebhookRow, unsubscribe?: string): WebhookRequest {
  const id = `test_${randomUUID()}`;
  const text = `This is a test of patchtrail's webhook ${webhook}.`;
  if (format === 'chat') return { id, body: chatBody(text) };
  if (format !== 'standard') return toMail(id, webhook, { subject: 'Test', lines: [text] }, unsubscribe);
  const timestamp = new Date().toISOString();
  return { id, body: JSON.stringify({ type: 'webhook.test', timestamp, data: { webhook } }) };
}
