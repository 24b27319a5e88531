// What the commands that hide, remove and redact mail share.
import { findMatches } from '../archive/moderation/hide.ts';
import { formatCount } from '../archive/phrases/count.ts';
import type { Store } from '../store/dialect/dialect.ts';
import { printItems } from '../terminal/listing.ts';
import { checkQuery } from './hints.ts';
import type { TriageOptions } from './triage.ts';

export type ModerationOptions = Omit<TriageOptions, 'series'>;

export async function findQueryMatches(store: Store, { query: q, list }: ModerationOptions) {
  await checkQuery(store, q, list);
  return q === undefined ? undefined : findMatches(store, { q, list });
}

export async function printMails(
  mails: { messageId: string | null; from: string; subject: string | null }[],
  options: ModerationOptions,
  verb: string,
): Promise<void> {
  await printItems(mails, options, 'There is no such mail.', ({ messageId, from, subject }) => ({
    'MESSAGE-ID': messageId,
    FROM: from,
    SUBJECT: subject,
  }));
  const count = formatCount(mails.length, 'mail');
  process.stderr.write(
    options.dryRun
      ? `That is ${count}. This was a dry run, and nothing was changed.\n`
      : `${verb} ${count}.\n`,
  );
}
