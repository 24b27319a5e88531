// The marks on the mail that patchtrail sends, by which it knows that mail when it comes back. There are three,
// since a list may replace the Message-ID, rewrite the subject or wrap the whole mail in another.
import type { Mail } from './mail.ts';

export const NOTIFICATION_ID_MARK = 'patchtrail-notification';
export const NOTIFICATION_TAG = '[patchtrail notification]';
export const NOTIFICATION_FOOTER = 'This is an automatic notification from patchtrail.';

/** RFC 5321 allows no longer address. */
const MAX_ADDRESS_LENGTH = 254;
/** This leaves out quotes, comments and lists, and the "%" and "!" that ask a server to relay. */
const PLAIN_ADDRESS = /^[\w+=~'$-]+(?:\.[\w+=~'$-]+)*@[a-z\d-]+(?:\.[a-z\d-]+)*$/i;
const AUTO_REPLY_SUBJECT = /^(?:auto(?:matic)?[- ]?(?:reply|response)|out of (?:the )?office)\b/i;

export function isPlainAddress(text: string): boolean {
  return text.length <= MAX_ADDRESS_LENGTH && PLAIN_ADDRESS.test(text);
}

const hasMark = (messageId = '') => messageId.includes(`.${NOTIFICATION_ID_MARK}@`);

/** A list may put its own tag in front. */
function opensWithTag(subject: string | null): boolean {
  const at = subject?.indexOf(NOTIFICATION_TAG) ?? -1;
  return at >= 0 && /^(?:\[[^\s\]]*\] ?)?$/.test(subject?.slice(0, at) ?? '');
}

/** Whether a mail is a notification, or is made from one as a bounce is. A reply may keep the tag or quote the footer. */
export function repeatsNotification({ header, messageId, subject, references, texts }: Mail): boolean {
  if (hasMark(messageId)) return true;
  // A list's thanks are in a thread.
  if (references.length > 0 && !/^auto-generated/i.test(header.value('auto-submitted'))) return false;
  return opensWithTag(subject) || texts.some(({ bytes }) => bytes.includes(NOTIFICATION_FOOTER));
}

export function answersNotification({ references, subject }: Mail): boolean {
  return hasMark(references.at(-1)) || !!subject?.includes(NOTIFICATION_TAG);
}

/** Whether an auto-responder wrote the mail. */
export function isAutoReply({ header, subject }: Mail): boolean {
  return /^auto-replied/i.test(header.value('auto-submitted')) || AUTO_REPLY_SUBJECT.test(subject ?? '');
}
