import libmime from 'libmime';
import { decode } from 'libmime/lib/charset';
import { labelOf } from './labelled.ts';
import { MAX_HEADER_BYTES, UnreadableMail } from './limits.ts';

/** Marks a mail that was rebuilt from an archive's web page. */
export const PAGE_TEXT_FIELD = 'x-patchtrail-page-text';

/**
 * Only these fields are parsed. The others mostly trace the transport, and cost as much to parse as the
 * body.
 */
// prettier-ignore
const FIELDS_IN_USE = [
  'from', 'to', 'cc', 'reply-to', 'subject', 'date', 'message-id', 'in-reply-to', 'references', 'x-mailer',
  'list-id', 'list-post', 'x-beenthere', 'x-mailing-list', 'x-list-administrivia', 'x-mailman-version',
  'mailing-list', 'x-original-from', 'x-original-sender', 'x-mailfrom', PAGE_TEXT_FIELD,
  'content-type', 'content-disposition', 'content-transfer-encoding', 'x-patchwork-hint', 'auto-submitted',
  'x-pr-tracked-commit-id', 'x-spam-flag', 'x-spam-status', 'x-developer-signature',
] as const;
export type FieldName = (typeof FIELDS_IN_USE)[number];

const FIELD_START = new RegExp(`\\n(${FIELDS_IN_USE.join('|')})[ \\t]*:`, 'gi');
const RECEIVED_FIELD = /^received[ \t]*:(.*(?:\r?\n[ \t].*)*)/im;
const OTHER_THAN_ONE_SPACE = /\s{2,}|[^\S ]/g;
const FOLD = /(?:\r?\n|\r)[ \t]*/g;
const NON_ASCII = /[\x80-\xff]/;
const UNICODE_LINE_BREAK = /[\u2028\u2029]/;
const LF = 0x0a;
const CR = 0x0d;
const BLANK_LINE = Buffer.from('\n\n');
const BLANK_CRLF_LINE = Buffer.from('\n\r\n');
const NO_VALUES: readonly string[] = [];

/** Returns the offset after the blank line that ends the header, or the mail's length if it has no body. */
export function bodyOffset(raw: Buffer): number {
  if (raw[0] === LF) return 1;
  if (raw[0] === CR && raw[1] === LF) return 2;
  const blank = raw.indexOf(BLANK_LINE);
  const end = blank < 0 ? raw.length : blank + BLANK_LINE.length;
  const earlier = raw.lastIndexOf(CR, end - 1) < 0 ? -1 : raw.subarray(0, end).indexOf(BLANK_CRLF_LINE);
  return earlier < 0 ? end : earlier + BLANK_CRLF_LINE.length;
}

/** Unfolds a field's value. As in mailparser, it is UTF-8 or else Latin-1, and a Unicode line break voids it. */
export function unfold(line: string): string {
  const written = line.slice(line.indexOf(':') + 1);
  if (!NON_ASCII.test(written)) return written.replace(FOLD, ' ').trim();
  const utf8 = Buffer.from(written, 'latin1').toString();
  const value = (utf8.includes('\ufffd') ? written : utf8).replace(FOLD, ' ').trimEnd();
  return UNICODE_LINE_BREAK.test(value) ? '' : value.trimStart();
}

/** The fields of one name. Most are asked for several times, so each is unfolded once. */
interface Field {
  lines: string[];
  first: string | undefined;
  all: string[] | undefined;
}

/**
 * The top-level header of a mail. Values stay as they were written, because mailparser's parsed dates and
 * Message-IDs can be wrong (see date.ts and message-id.ts).
 */
export class Header {
  readonly length: number;
  /** The topmost Received field, which the last mail server wrote, or '' if there is none. */
  readonly lastReceived: string;
  /** The Content-* fields alone, as a header. They give the body's type, charset and encoding. */
  readonly contentHeader: string;
  private readonly fields = new Map<string, Field>();

  constructor(raw: Buffer) {
    this.length = bodyOffset(raw);
    if (this.length > MAX_HEADER_BYTES) {
      throw new UnreadableMail(`the header is over the limit of ${MAX_HEADER_BYTES} bytes`);
    }
    const label = labelOf(raw);
    const header = label
      ? Buffer.from(decode(raw.subarray(0, this.length), label)).toString('latin1')
      : raw.toString('latin1', 0, this.length);
    const text = `\n${header}\n`;
    let content = '';
    for (let start; (start = FIELD_START.exec(text));) {
      let end = text.indexOf('\n', start.index + 1);
      while (text[end + 1] === ' ' || text[end + 1] === '\t') end = text.indexOf('\n', end + 1);
      const name = start[1]?.toLowerCase() ?? '';
      const line = text.slice(start.index + 1, end);
      const known = this.fields.get(name);
      if (known) known.lines.push(line);
      else this.fields.set(name, { lines: [line], first: undefined, all: undefined });
      if (name.startsWith('content-')) content += `${line}\n`;
    }
    this.contentHeader = `${content}\n`;
    this.lastReceived = RECEIVED_FIELD.exec(header)?.[1] ?? '';
  }

  /** Returns the bytes of these fields as they were written, with a line feed between two fields. */
  written(names: FieldName[]): Buffer {
    return Buffer.from(names.flatMap((name) => this.fields.get(name)?.lines[0] ?? []).join('\n'), 'latin1');
  }

  /** Returns the field's first value, unfolded but not decoded, or '' if the field is absent. */
  value(name: FieldName): string {
    const field = this.fields.get(name);
    return field ? (field.first ??= unfold(field.lines[0] ?? '')) : '';
  }

  /** Returns the values that are not empty. */
  values(name: FieldName): readonly string[] {
    const field = this.fields.get(name);
    return field ? (field.all ??= field.lines.map(unfold).filter(Boolean)) : NO_VALUES;
  }

  /** Returns the field's first value with its encoded words decoded. */
  text(name: FieldName): string {
    return decodeHeaderText(this.value(name));
  }
}

/** Some mailers encode a field that must not be encoded, such as a Message-ID or a Date. */
export function withoutStrayEncoding(value: string): string {
  return value.includes('=?') && /(?:^|\s)=\?/.test(value) ? libmime.decodeWords(value) : value;
}

/** Decodes RFC 2047 encoded words and collapses white space. */
export function decodeHeaderText(value: string): string {
  return (value.includes('=?') ? libmime.decodeWords(value) : value)
    .replace(OTHER_THAN_ONE_SPACE, ' ')
    .trim();
}

/** Every field, decoded, under its name as it was written. The values of a repeated field are joined by line feeds. */
export function readAllFields(raw: Buffer): Record<string, string> {
  const fields = new Map<string, { name: string; values: string[] }>();
  for (const line of raw
    .toString('utf8', 0, bodyOffset(raw))
    .trimEnd()
    .split(/\r?\n(?![ \t])/)) {
    const [start, name] = /^([!-9;-~]+)[ \t]*:\s*/.exec(line) ?? [];
    if (!start || !name) continue;
    const field = fields.get(name.toLowerCase()) ?? { name, values: [] };
    field.values.push(libmime.decodeWords(line.slice(start.length).replaceAll('\r', '')));
    fields.set(name.toLowerCase(), field);
  }
  return Object.fromEntries([...fields.values()].map(({ name, values }) => [name, values.join('\n')]));
}
