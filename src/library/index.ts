// Everything exported here is public, and every later release must keep it. See docs/records.md.
export { UnreadableMail } from '../mail/limits.ts';
export { assembleSeries } from './assemble-series.ts';
export { parseMail } from './parse-mail.ts';

export type { ReviewRecord } from '../archive/read/mail-status.ts';
export type { ArchiveRecord, Summary as MailSummary } from '../archive/read/records.ts';
export type { SeriesRecord } from '../archive/read/series-record.ts';
export type { Person } from '../mail/person.ts';
export type { MailRecord, PatchRecord } from '../patch/record.ts';
export type { AssembledMail, AssembledSeries, AssembleOptions } from './assemble-series.ts';
export type { MailInput } from './input.ts';
export type { WebhookEvent } from './webhook-event.ts';
