// How to answer a mail. Every field comes from a stranger, and goes into a link or a shell command.
import libmime from 'libmime';
import type { Mail } from './mail.ts';
import { formatPerson, parseMailboxes, type Person } from './person.ts';

export interface ReplyFields {
  /** Bare addresses. Names are left out, because git and mail programs each parse them in their own way. */
  to: string[];
  cc: string[];
  subject: string;
  inReplyTo: string;
}

/** A saved web page has no Subject field, but a title can be read from its text. */
interface Answered {
  mail: Mail;
  subject: { title: string };
}

/** It holds nothing that separates addresses, and cannot start like an option or a pipe of sendmail. */
const PLAIN_ADDRESS = /^\w[\w.+=%'&#~/-]{0,200}@[\p{L}\p{N}.-]{1,255}$/u;
/** A longer subject would pass the limit of a header line, and is no subject that a person wrote. */
const MAX_SUBJECT_LENGTH = 500;
export const DRAFT_FILE = 'reply.txt';

const oneLine = (text: string) => text.toWellFormed().replace(/[\s\p{Cc}]+/gu, ' ');

/** A reply goes to the sender and to whom Reply-To names, with a copy to everyone else who got the mail. */
export function replyFields({ mail, subject: { title } }: Answered): ReplyFields {
  const { header, from, subject, messageId } = mail;
  const seen = new Set<string>();
  const newAddresses = (people: Person[]) =>
    people.flatMap(({ email }) =>
      email && PLAIN_ADDRESS.test(email) && !seen.has(email.toLowerCase()) && seen.add(email.toLowerCase())
        ? email
        : [],
    );
  const senders = newAddresses([from, ...parseMailboxes(header.values('reply-to'))]);
  const others = newAddresses(parseMailboxes([...header.values('to'), ...header.values('cc')]));
  const topic = oneLine((subject ?? title).slice(0, MAX_SUBJECT_LENGTH)).replace(/^(?:re: *)+/i, '');
  return {
    ...(senders.length > 0 ? { to: senders, cc: others } : { to: others, cc: [] }),
    subject: `Re: ${topic}`.trim(),
    inReplyTo: `<${messageId.toWellFormed()}>`,
  };
}

/** Adds people to the Cc of a reply, unless it goes to them already. */
export function withCopies(fields: ReplyFields, people: { email: string }[]): ReplyFields {
  const named = new Set([...fields.to, ...fields.cc].map((address) => address.toLowerCase()));
  const added = people
    .map(({ email }) => email)
    .filter((email) => PLAIN_ADDRESS.test(email) && !named.has(email));
  return { ...fields, cc: [...fields.cc, ...added] };
}

/** A link as RFC 6068 defines it. */
export function mailtoLink({ to, cc, subject, inReplyTo }: ReplyFields): string {
  const list = (addresses: string[]) =>
    addresses.map((address) => encodeURIComponent(address).replace('%40', '@')).join(',');
  const fields = [
    ...(cc.length > 0 ? [`cc=${list(cc)}`] : []),
    `subject=${encodeURIComponent(subject)}`,
    `In-Reply-To=${encodeURIComponent(inReplyTo)}`,
  ];
  return `mailto:${list(to)}?${fields.join('&')}`;
}

/** A backslash goes outside the quotes too, because fish reads it as an escape inside them. */
export function shellWord(text: string): string {
  return /^[\w@.+=-]+$/.test(text) ? text : `'${text.replace(/['\\]/g, "'\\$&'")}'`;
}

/** git puts a subject into the header as it is given. */
const encodedSubject = (subject: string) => libmime.encodeWords(subject, 'Q', 52);

export function sendEmailCommand({ to, cc, subject, inReplyTo }: ReplyFields): string {
  return [
    'git send-email',
    `--in-reply-to=${shellWord(inReplyTo)}`,
    `--subject=${shellWord(encodedSubject(subject))}`,
    ...to.map((address) => `--to=${shellWord(address)}`),
    ...cc.map((address) => `--cc=${shellWord(address)}`),
    DRAFT_FILE,
  ].join(' \\\n  ');
}

/** The file that the command sends: a header, and the mail's text as a quote. */
export function replyDraft(answered: Answered): string {
  const { mail } = answered;
  const lines = mail.texts.flatMap((text) => text.lines);
  return [
    `Subject: ${encodedSubject(replyFields(answered).subject)}`,
    'MIME-Version: 1.0',
    'Content-Type: text/plain; charset=UTF-8',
    'Content-Transfer-Encoding: 8bit',
    '',
    `On ${mail.date?.toISOString().slice(0, 10) ?? 'an unknown date'}, ${oneLine(formatPerson(mail.from))} wrote:`,
    ...lines.map((line) => (line === '' || line.startsWith('>') ? `>${line}` : `> ${line}`)),
    '',
  ].join('\n');
}
