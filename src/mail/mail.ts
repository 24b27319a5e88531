import { parseMailDate } from './date.ts';
import { Header, PAGE_TEXT_FIELD } from './header.ts';
import { describeOversize, MAX_MAIL_BYTES, UnreadableMail } from './limits.ts';
import { messageIdFromHash, readMessageId, readReferences } from './message-id.ts';
import { readParts, withUnixLineEnds, type Part } from './parts.ts';
import { readRelay, readSender, type Person } from './person.ts';
import { takeScrubbedAttachments, type ScrubbedAttachment } from './scrubbed.ts';
import { isPlainText, readHtml, readText, trimmedText, type Text } from './text.ts';
import type { Warning } from './warning.ts';

export interface Mail {
  header: Header;
  messageId: string;
  references: string[];
  subject: string | null;
  from: Person;
  /**
   * The From address, if the mail says that it was sent on behalf of `from` and nothing shows that address to be
   * the list's. Anyone can write "Ada via X", so `from` is then only a claim.
   */
  relay: string | null;
  date: Date | null;
  /** When the last mail server took the mail, by that server's clock. */
  delivered: Date | null;
  /** Whether the mail came from a web archive, which drops "Re:" and writes "@" as " at ". */
  fromWebArchive: boolean;
  /** The body and the readable attachments, in order. */
  texts: Text[];
  attachments: Part[];
  scrubbed: ScrubbedAttachment[];
  warnings: Warning[];
}

/** Input that has at least one of these fields is treated as a mail. */
const IDENTIFYING_FIELDS = ['from', 'message-id', 'subject', 'date', PAGE_TEXT_FIELD] as const;

export function isAttachment(part: Part): boolean {
  return part.attached || part.name !== null || !/^text\/(?:plain|html)$/.test(part.type);
}

async function readTexts(parts: Part[]): Promise<Text[]> {
  const texts = parts.filter(isPlainText).map(readText);
  const hasBody = texts.some(({ part, lines }) => !isAttachment(part) && lines.some(Boolean));
  const html = parts.find((part) => part.type === 'text/html');
  return html && !hasBody ? [await readHtml(html), ...texts] : texts;
}

/** Derives a Message-ID. It ignores what transport changes, so that each copy of a mail gets the same one. */
function idFromContent(header: Header, texts: Text[]): string {
  const fields = (['from', 'date', 'subject'] as const).map((name) => header.text(name));
  return messageIdFromHash([...fields, ...texts.map(trimmedText)].join('\n'));
}

/** Reads only the body and the text attachments, for callers that do not need the header. */
export async function readMailTexts(raw: Buffer): Promise<Text[]> {
  const bytes = withUnixLineEnds(raw);
  return readTexts(await readParts(bytes, new Header(bytes)));
}

/** Parses a raw mail. Throws UnreadableMail if the input is not a mail or is over a limit. */
export async function readMail(raw: Buffer): Promise<Mail> {
  if (raw.length > MAX_MAIL_BYTES) throw new UnreadableMail(describeOversize(raw.length));
  const bytes = withUnixLineEnds(raw);
  const header = new Header(bytes);
  if (!IDENTIFYING_FIELDS.some((name) => header.value(name))) {
    throw new UnreadableMail('the mail has no From, Date, Subject or Message-ID header');
  }
  const parts = await readParts(bytes, header);
  const texts = await readTexts(parts);
  const messageId = readMessageId(header) ?? idFromContent(header, texts);
  return {
    header,
    messageId,
    references: readReferences(header, messageId),
    subject: header.text('subject').replaceAll('\0', '') || null,
    from: readSender(header),
    relay: readRelay(header),
    date: parseMailDate(header.value('date')),
    delivered: parseMailDate(header.lastReceived.split(';').slice(1).at(-1) ?? ''),
    fromWebArchive: /^\S+ at \S+(?: \(|$)/.test(header.value('from')) || !!header.value(PAGE_TEXT_FIELD),
    texts,
    attachments: parts.filter(isAttachment),
    scrubbed: texts.flatMap(({ bytes, lines }) =>
      bytes.includes('- next part -') || bytes.includes(' was scrubbed...')
        ? takeScrubbedAttachments(lines)
        : [],
    ),
    warnings: [],
  };
}
