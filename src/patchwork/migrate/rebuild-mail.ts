// Patchwork's mbox has the tags of replies added. The fields of its API do not, and they cover comments too.
import libmime from 'libmime';
import { formatMailDate } from '../../mail/date.ts';
import { Header } from '../../mail/header.ts';
import { messageIdFromHash, readMessageId } from '../../mail/message-id.ts';
import { REBUILT_FIELD } from '../../patch/patchwork-copy.ts';
import { parseTime, type WholeMail } from './answers.ts';

const FIELD_NAME = /^[!-9;-~]+$/;
/** The text comes decoded and in one piece, so the fields that described its encoding no longer hold. */
const REPLACED_FIELD = /^(?:content-|mime-version$|message-id$)/i;

const formatField = (name: string, value: string) =>
  `${name}: ${value.trim().replace(/[\r\n]\s*/g, '\n ')}\n`;

/** Reads Patchwork's `msgid` as the archive reads a Message-ID field. */
export function toMessageId(msgid: string): string {
  const field = formatField('Message-ID', msgid.slice(0, 4096));
  return readMessageId(new Header(Buffer.from(field))) ?? messageIdFromHash(msgid);
}

/** Old versions of Patchwork stored no header. */
function fallbackFields({ submitter, date, name, subject }: WholeMail, parent?: string) {
  const time = parseTime(date);
  // Patchwork takes "PATCH" out of a subject's tags, and joins the rest with commas.
  const [, tags, title = name] = /^\[([^\]]*)\]\s*(.*)/s.exec(name ?? '') ?? [];
  const phrase = submitter.name ? libmime.encodeWord(submitter.name, 'Q') : '';
  return {
    From: `${phrase} <${submitter.email ?? ''}>`,
    Date: Number.isNaN(time) ? '' : formatMailDate({ date: new Date(time), zone: 0 }),
    Subject: parent
      ? subject || 'Re:'
      : `[${['PATCH', ...(tags?.split(',') ?? [])].join(' ')}] ${title ?? ''}`,
    'In-Reply-To': parent ? `<${parent}>` : '',
  };
}

/** Patchwork leaves flowed text as it was sent, so that label still holds. */
function contentTypeOf({ headers }: WholeMail): string {
  const written = Object.entries(headers ?? {}).find(([name]) => name.toLowerCase() === 'content-type');
  const { format, delsp } = libmime.parseHeaderValue(String(written?.[1] ?? '')).params;
  const flowed = `; format=flowed${delsp?.toLowerCase() === 'yes' ? '; delsp=yes' : ''}`;
  return `text/plain; charset=UTF-8${format?.toLowerCase() === 'flowed' ? flowed : ''}`;
}

/** `parent` is the Message-ID of the patch or cover that a comment belongs to. */
export function rebuildMail(mail: WholeMail, parent?: string): Buffer {
  const fields = Object.entries(mail.headers ?? {}).filter(
    ([name]) => FIELD_NAME.test(name) && !REPLACED_FIELD.test(name),
  );
  const names = new Set(fields.map(([name]) => name.toLowerCase()));
  if (names.has('references')) names.add('in-reply-to');
  for (const [name, value] of Object.entries(fallbackFields(mail, parent)))
    if (value !== '' && !names.has(name.toLowerCase())) fields.push([name, value]);

  const header = [
    formatField(REBUILT_FIELD, 'Patchwork'),
    ...fields.flatMap(([name, values]) => [values].flat().map((value) => formatField(name, value))),
    formatField('Message-ID', `<${toMessageId(mail.msgid)}>`),
    `MIME-Version: 1.0\nContent-Type: ${contentTypeOf(mail)}\nContent-Transfer-Encoding: 8bit\n`,
  ];
  const body = [mail.content, mail.diff].flatMap((text) => (text ? text.replace(/\n?$/, '\n') : []));
  return Buffer.from([header.join(''), ...body].join('\n') + (body.length > 0 ? '' : '\n'));
}
