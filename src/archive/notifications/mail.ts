import { NOTIFICATION_FOOTER, NOTIFICATION_ID_MARK, NOTIFICATION_TAG } from '../../mail/notification.ts';
import type { WebhookRequest } from '../../webhooks/sign.ts';
import type { ArchiveEvent } from '../events/read.ts';
import { describeEvent, oneLine } from './notice.ts';

export interface MailText {
  subject: string;
  lines: string[];
}

/** Adds the marks by which the archive knows its own mail. The mail refers to no other, so it joins no thread. */
export function toMail(
  id: string,
  webhook: number,
  { subject, lines }: MailText,
  unsubscribe?: string,
): WebhookRequest {
  const footer = ['-- ', NOTIFICATION_FOOTER, ...(unsubscribe ? [`To unsubscribe: ${unsubscribe}`] : [])];
  return {
    id: `${id}.${webhook}.${NOTIFICATION_ID_MARK}`,
    subject: `${NOTIFICATION_TAG} ${subject}`,
    body: [...lines, '', ...footer, ''].join('\n'),
    unsubscribe,
  };
}

export function eventForMail(event: ArchiveEvent, url: string): MailText {
  const subject = describeEvent(event, oneLine);
  const { check, patches = [] } = event.data;
  const details = [
    ...(check?.description ? [`  Result: ${oneLine(check.description)}`] : []),
    ...(patches.length > 1 ? patches.map(({ title }, at) => `  ${at + 1}. ${oneLine(title)}`) : []),
  ];
  return { subject, lines: [subject, '', url, ...(details.length > 0 ? ['', ...details] : [])] };
}
