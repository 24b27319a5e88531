import { Headers } from '@zone-eu/mailsplit';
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
] as const;
export type FieldName = (typeof FIELDS_IN_USE)[number];

const FIELD_START = new RegExp(`\\n(${FIELDS_IN_USE.join('|')})[ \\t]*:`, 'gi');
const RECEIVED_FIELD = /^received[ \t]*:(.*(?:\r?\n[ \t].*)*)/im;
const OTHER_THAN_ONE_SPACE = /\s{2,}|[^\S ]/g;
const LF = 0x0a;
const CR = 0x0d;

/** Returns the offset after the blank line that ends the header, or the mail's length if it has no body. */
export function bodyOffset(raw: Buffer): number {
  let lineStart = 0;
  while (lineStart < raw.length) {
    if (raw[lineStart] === LF) return lineStart + 1;
    if (raw[lineStart] === CR && raw[lineStart + 1] === LF) return lineStart + 2;
    lineStart = raw.indexOf(LF, lineStart) + 1 || raw.length;
  }
  return raw.length;
}

function fieldsInUse(header: string): { key: string; line: string }[] {
  const text = `\n${header}\n`;
  const fields = [];
  for (let start; (start = FIELD_START.exec(text));) {
    let end = text.indexOf('\n', start.index + 1);
    while (text[end + 1] === ' ' || text[end + 1] === '\t') end = text.indexOf('\n', end + 1);
    fields.push({ key: start[1]?.toLowerCase() ?? '', line: text.slice(start.index + 1, end) });
  }
  return fields;
}

/**
 * The top-level header of a mail, split by mailparser's own splitter. Values stay as they were written,
 * because mailparser's parsed dates and Message-IDs can be wrong (see date.ts and message-id.ts).
 */
export class Header {
  readonly length: number;
  /** The topmost Received field, which the last mail server wrote, or '' if there is none. */
  readonly lastReceived: string;
  private readonly fields: InstanceType<typeof Headers>;
  /** Has a key for each field that is present. Most are asked for several times, so each is decoded once. */
  private readonly decoded = new Map<string, { first?: string; all?: string[] }>();

  constructor(raw: Buffer) {
    this.length = bodyOffset(raw);
    if (this.length > MAX_HEADER_BYTES) {
      throw new UnreadableMail(`the header is over the limit of ${MAX_HEADER_BYTES} bytes`);
    }
    const label = labelOf(raw);
    const text = label
      ? Buffer.from(decode(raw.subarray(0, this.length), label)).toString('latin1')
      : raw.toString('latin1', 0, this.length);
    const lines = fieldsInUse(text);
    for (const { key } of lines) this.decoded.set(key, {});
    this.fields = new Headers(lines);
    this.lastReceived = RECEIVED_FIELD.exec(text)?.[1] ?? '';
  }

  /** The Content-* fields alone, as a header. They give the body's type, charset and encoding. */
  get contentHeader(): string {
    const content = this.fields.getList().filter(({ key }) => key.startsWith('content-'));
    return [...content.map(({ line }) => line), '', ''].join('\n');
  }

  /** Returns the bytes of these fields as they were written, with a line feed between two fields. */
  written(names: FieldName[]): Buffer {
    const lines = names.flatMap((name) => this.fields.getList().find(({ key }) => key === name)?.line ?? []);
    return Buffer.from(lines.join('\n'), 'latin1');
  }

  /** Returns the field's first value, unfolded but not decoded, or '' if the field is absent. */
  value(name: FieldName): string {
    const field = this.decoded.get(name);
    return field ? (field.first ??= this.fields.getFirst(name)) : '';
  }

  values(name: FieldName): readonly string[] {
    const field = this.decoded.get(name);
    return field ? (field.all ??= this.fields.getDecoded(name).map(({ value }) => value)) : [];
  }

  /** Returns the field's first value with its encoded words decoded. */
  text(name: FieldName): string {
    return decodeHeaderText(this.value(name));
  }
}

/** Some mailers encode a field that must not be encoded, such as a Message-ID or a Date. */
export function withoutStrayEncoding(value: string): string {
  return /(?:^|\s)=\?/.test(value) ? libmime.decodeWords(value) : value;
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
