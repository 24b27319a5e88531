// The mail in which a list thanks the sender of a series that has landed.
import { isPlainAddress, NOTIFICATION_FOOTER, NOTIFICATION_ID_MARK } from '../../mail/notification.ts';
import { findByMessageIds } from '../../store/index/messages.ts';
import type { Database } from '../../store/schema.ts';
import type { WebhookRequest } from '../../webhooks/sign.ts';
import { loadLandedSeries, type LandedSeries } from '../read/landed-series.ts';
import { readCommitUrls } from '../repositories/publishing.ts';
import { oneLine } from './notice.ts';

/** Printable ASCII without angle brackets, and short enough for one line of a header. */
const WRITABLE_ID = /^(?!.*=\?)[!-;=?-~]{1,900}$/;
const MAX_REFERENCES = 20;

/** Null if a mail of the series is suspect or only claims its sender, or nobody can have the address, as after a redaction. */
function senderOf({ key, mails }: LandedSeries): string | null {
  const address = key.facts.from.email ?? '';
  const isClaimed = mails.some(({ row, facts }) => !row.replaced && facts.relay);
  return isClaimed || !isPlainAddress(address) || /\.invalid$/i.test(address) ? null : address;
}

/** A title never starts a line, where it could pass for a trailer or a command. */
function listCommits({ patches }: LandedSeries, urls: Map<string, string>): string[] {
  return patches.flatMap(({ title, commits }, at) => [
    `[${at + 1}/${patches.length}] ${oneLine(title)}`,
    ...commits.flatMap((commit) => [commit, urls.get(commit) ?? []].flat()).map((line) => `      ${line}`),
  ]);
}

/** It is written when it is sent, so there is none if a patch has been hidden or reverted since it landed. */
export async function readThanks(
  db: Database,
  id: string,
  firstPatch: string,
  seriesUrl: (key: string) => string,
): Promise<WebhookRequest | undefined> {
  const rows = await findByMessageIds(db, [firstPatch]);
  const [series] = await loadLandedSeries(
    db,
    rows.flatMap((row) => row.series ?? []),
  );
  const to = series && senderOf(series);
  if (!series || !to) return undefined;
  const { messageId, references, subject } = series.key.facts;
  const urls = await readCommitUrls(
    db,
    series.patches.flatMap(({ commits }) => commits),
  );
  const title = oneLine(subject ?? '').replace(/^(?:re: ?)+/i, '');
  return {
    id: `${id}.${NOTIFICATION_ID_MARK}`,
    subject: `Re: ${title}`,
    reply: {
      to,
      references: [...references, messageId].filter((each) => WRITABLE_ID.test(each)).slice(-MAX_REFERENCES),
    },
    body: [
      `Thank you! Your ${series.patches.length === 1 ? 'patch' : 'series'} has landed:`,
      '',
      ...listCommits(series, urls),
      '',
      seriesUrl(messageId),
      '',
      '-- ',
      NOTIFICATION_FOOTER,
      '',
    ].join('\n'),
  };
}
