import type { Mail } from './mail.ts';

const MAIL_SERVER = /^(?:mailer-daemon|mail-daemon|microsoftexchange[0-9a-f]{32})@/i;
/** A list may put its own tag in front, but a patch's tag shows that the words are a title. */
const BOUNCE_SUBJECT =
  /^(?:\[(?![^\]]*(?:patch|rfc))[^\s\]]*\] ?)?(?:(?:undeliverable|unzustellbar|non remis|returned mail|delivery (?:failure|delayed|has failed))(?: ?:|$)|undeliver(?:ed|able) (?:mail|message)\b|delivery status notification|mail delivery (?:failed|failure)(?::|$)|failure notice$|your message to \S+ awaits moderator approval)/i;

/** Whether a mail server or a list wrote the mail to say what became of another, which it may repeat in full. */
export function isBounce({ header, from, subject }: Mail): boolean {
  return (
    MAIL_SERVER.test(from.email ?? '') ||
    BOUNCE_SUBJECT.test(subject ?? '') ||
    /^multipart\/report\b/i.test(header.value('content-type'))
  );
}
