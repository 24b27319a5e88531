// A program that uses every public name. package.test.ts compiles it against the built declarations.
import { assembleSeries, parseMail, UnreadableMail } from 'patchtrail';
import type * as Patchtrail from 'patchtrail';

export const record: Patchtrail.MailRecord = await parseMail('');
export const patch: Patchtrail.PatchRecord | null = record.patch;
export const sender: Patchtrail.Person = record.from;
// @ts-expect-error A mail may have no subject.
export const subject: string = record.subject;

const options: Patchtrail.AssembleOptions = { onUnreadable: (error) => error instanceof UnreadableMail };
const inputs: Patchtrail.MailInput[] = [new Uint8Array(), ''];
export const series: Patchtrail.AssembledSeries[] = await assembleSeries(inputs, options);
export const patches: Patchtrail.AssembledMail[] = series.flatMap((each) => each.patches);

export const reviewsOf = (mail: Patchtrail.ArchiveRecord): Patchtrail.ReviewRecord[] => mail.reviews;
export const patchesOf = (each: Patchtrail.SeriesRecord): Patchtrail.MailSummary[] => each.patches;

export function describeEvent(event: Patchtrail.WebhookEvent): string {
  if (event.type === 'webhook.test') return `webhook ${event.data.webhook}`;
  if (event.type === 'check.added') return event.data.check.context;
  return event.data.mboxUrl;
}
