import type { Analysis } from './analyse.ts';
import { withoutQuotes } from './quotes.ts';
import { parseSubject } from './subject.ts';

/** A notice says what it is before anything else. */
const OPENING_LINES = 8;
const MAX_OPENING_LENGTH = 600;
const FIRST_SENTENCE_LENGTH = 80;

const NOTICE_TITLE =
  /\.patch (?:added to|removed from) |^(?:patch|applied) ".*" (?:(?:has been |was )?(?:added|applied) )?to |^(?:FAILED|WTF): patch\b/i;
const NOTICE_OPENINGS = [
  /\bthis is (?:a note|an? automat\w+ (?:generated )?e?-?mail) to let you know that\b/i,
  /^the (?:quilt )?patch titled\b/i,
  /^the patch below (?:does not apply|was submitted to be applied) to\b/i,
  /^(?:the following|this|your) (?:commit|patch) (?:has been|was) (?:merged|applied|added|queued|committed) (?:in)?to\b/i,
  /^the patch .{1,200} has been applied to\b/i,
  /^commit-id: [0-9a-f]{40} gitweb: /i,
];
/** A maintainer's reply, such as "Thanks, applied as below". */
const APPLIED =
  /(?:^|[.,!] )(?:I(?:'ve| have)? |now )?(?:applied|pushed|merged|queued)(?:[.,!:]| (?:to|with|as|for|into|thanks)\b)/i;
/** Such a reply can go on to offer a new patch, which still waits for review. */
const OFFERS_MORE =
  /\b(?:follow[- ]?(?:up|on)|on (?:the )?top|another|additional|incremental|but|however|v\d)\b|\?/i;

/** Whether a mail repeats a patch only to say that it was applied, or that it failed to apply. */
export function isNotice({ mail, patch, sections }: Pick<Analysis, 'mail' | 'patch' | 'sections'>): boolean {
  if (!patch || !sections[0]) return false;
  const { title, isReply, isTagged } = parseSubject(mail.subject ?? '');
  if (isTagged && !isReply) return false;
  if (!isReply && NOTICE_TITLE.test(title)) return true;

  const { lines, files } = sections[0];
  const opening = withoutQuotes(lines.slice(0, files[0]?.start))
    .map((line) => line.trim())
    .filter((line) => line !== '' && !/ (?:wrote|writes):$|^(?:hi|hello|dear)\b.{0,30}$/i.test(line))
    .slice(0, OPENING_LINES)
    .join(' ')
    .slice(0, MAX_OPENING_LENGTH)
    .replace(/\s+/g, ' ');
  if (NOTICE_OPENINGS.some((pattern) => pattern.test(opening))) return true;
  const repeatsTitle = patch.subject.title === title;
  return (
    isReply &&
    repeatsTitle &&
    APPLIED.test(opening.slice(0, FIRST_SENTENCE_LENGTH)) &&
    !OFFERS_MORE.test(opening)
  );
}

/** Whether the sender asks, with `X-Patchwork-Hint: ignore`, that the mail is not tracked. */
export function asksToBeIgnored({ mail }: Analysis): boolean {
  return mail.header.value('x-patchwork-hint').trim().toLowerCase() === 'ignore';
}
