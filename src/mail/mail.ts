import { parseMailDate, parseZonedDate } from './date.ts';
import { isDigest } from './digest.ts';
import { Header, PAGE_TEXT_FIELD } from './header.ts';
import { withBodyAsSent } from './hyperkitty.ts';
import {
  checkLineCount,
  describeOversize,
  MAX_MAIL_BYTES,
  MAX_UNPACKED_BYTES,
  UnreadableMail,
} from './limits.ts';
import { messageIdFromHash, readMessageId, readReferences } from './message-id.ts';
import { readParts } from './mime.ts';
import { isAttachment, withUnixLineEnds, type Part } from './parts.ts';
import type { Person } from './person.ts';
import { ENGLISH_AT, withEnglishAt, wordForAt } from './pipermail.ts';
import { restoredNotes } from './restored.ts';
import { mayHaveNotes, takeScrubbedAttachments, type ScrubbedAttachment } from './scrubbed.ts';
import { readSender } from './sender.ts';
import { isPlainText, readHtml, readText, trimmedText, type Text } from './text.ts';
import { Unpacker } from './unpack.ts';

export { isAttachment };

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
  /** The time zone of `date`, in minutes ahead of UTC. */
  zone: number;
  /** When the last mail server took the mail, by that server's clock. */
  delivered: Date | null;
  /** Whether the mail came from a web archive, which drops "Re:" and writes "@" as " at ". */
  fromWebArchive: boolean;
  /** Whether the mail is a list's bundle of other mails. */
  isDigest: boolean;
  /** The body and the readable attachments, in order. */
  texts: Text[];
  attachments: Part[];
  scrubbed: ScrubbedAttachment[];
  /** Whether a compressed file was left unread. */
  hasLeftPacked: boolean;
}

/** Input that has at least one of these fields is treated as a mail. */
const IDENTIFYING_FIELDS = ['from', 'message-id', 'subject', 'date', PAGE_TEXT_FIELD] as const;

async function readTexts(parts: Part[]): Promise<Text[]> {
  const plain = parts.filter(isPlainText);
  checkLineCount(plain.map(({ bytes }) => bytes));
  const texts = plain.map(readText);
  const hasBody = texts.some(({ part, lines }) => !isAttachment(part) && lines.some(Boolean));
  const html = parts.find((part) => part.type === 'text/html');
  return html && !hasBody ? [await readHtml(html), ...texts] : texts;
}

function asRestored(parts: Part[]): Part[] {
  return parts.map((part) => ({ ...part, isRestored: true }));
}

/** Derives a Message-ID. It ignores what transport changes, so that each copy of a mail gets the same one. */
function idFromContent(header: Header, texts: Text[]): string {
  const fields = (['from', 'date', 'subject'] as const).map((name) => header.text(name));
  return messageIdFromHash([...fields, ...texts.map(trimmedText)].join('\n'));
}

function deliveryDateOf({ lastReceived }: Header): Date | null {
  const semicolon = lastReceived.lastIndexOf(';');
  return semicolon < 0 ? null : parseMailDate(lastReceived.slice(semicolon + 1));
}

function takeScrubbed(texts: Text[], restored: number[]): ScrubbedAttachment[] {
  if (!texts.some(({ bytes }) => mayHaveNotes(bytes))) return [];
  return texts
    .flatMap(({ bytes, lines }) => (mayHaveNotes(bytes) ? takeScrubbedAttachments(lines) : []))
    .filter((_, index) => !restored.includes(index));
}

/** Reads only the body and the text attachments, for callers that do not need the header. */
export async function readMailTexts(raw: Buffer, maxUnpackedBytes = MAX_UNPACKED_BYTES): Promise<Text[]> {
  const bytes = withUnixLineEnds(raw);
  const header = new Header(bytes);
  const parts = withBodyAsSent(await readParts(bytes, header), header);
  return readTexts(await new Unpacker(maxUnpackedBytes).unpack(parts));
}

/** The parts of a mail, before any is read as text. */
interface SplitMail {
  header: Header;
  parts: Part[];
  /** See `restoredNotes`. */
  restored: number[];
  restoredParts: Part[];
}

interface Body {
  texts: Text[];
  restoredTexts: Text[];
  hasLeftPacked: boolean;
}

/** Parses a raw mail. Throws UnreadableMail if the input is not a mail or is over a limit. */
export async function readMail(raw: Buffer): Promise<Mail> {
  const split = await splitMail(raw);
  return toMail(split, await readBody(split));
}

export async function splitMail(raw: Buffer): Promise<SplitMail> {
  if (raw.length > MAX_MAIL_BYTES) throw new UnreadableMail(describeOversize(raw.length));
  const bytes = withUnixLineEnds(raw);
  const header = new Header(bytes);
  if (!IDENTIFYING_FIELDS.some((name) => header.value(name))) {
    throw new UnreadableMail('the mail has no From, Date, Subject or Message-ID header');
  }
  const parts = withBodyAsSent(await readParts(bytes, header), header);
  const restored = restoredNotes(bytes);
  const restoredParts = restored.length > 0 ? parts.splice(1) : [];
  return { header, parts, restored, restoredParts };
}

export async function readBody({ parts, restoredParts }: SplitMail): Promise<Body> {
  const unpacker = new Unpacker(MAX_UNPACKED_BYTES);
  const texts = await readTexts(await unpacker.unpack(parts));
  const restoredTexts =
    restoredParts.length > 0 ? await readTexts(asRestored(await unpacker.unpack(restoredParts))) : [];
  return { texts, restoredTexts, hasLeftPacked: unpacker.hasLeftPacked };
}

export function toMail(
  { header, parts, restored, restoredParts }: SplitMail,
  { texts, restoredTexts, hasLeftPacked }: Body,
): Mail {
  const messageId = readMessageId(header) ?? idFromContent(header, texts);
  const atWord = wordForAt(header.value('from'));
  if (atWord !== null && atWord !== ENGLISH_AT)
    for (const text of texts) text.lines = withEnglishAt(text.lines, atWord);
  const subject = header.text('subject').replaceAll('\0', '');
  const written = parseZonedDate(header.text('date'));
  const { from, relay } = readSender(header);
  return {
    header,
    messageId,
    references: readReferences(header, messageId),
    subject: subject || null,
    from,
    relay,
    date: written?.date ?? null,
    zone: written?.zone ?? 0,
    delivered: deliveryDateOf(header),
    fromWebArchive: atWord !== null || !!header.value(PAGE_TEXT_FIELD),
    isDigest: isDigest(subject, parts, texts),
    texts: [...texts, ...restoredTexts],
    attachments: [...parts.filter(isAttachment), ...asRestored(restoredParts)],
    scrubbed: takeScrubbed(texts, restored),
    hasLeftPacked,
  };
}
