import { Headers, MimeNode } from '@zone-eu/mailsplit';
import libmime from 'libmime';
import { MAX_HEADER_BYTES, UnreadableMail } from './limits.ts';
import { memoize } from './memoize.ts';

/** Marks a mail that was rebuilt from an archive's web page. */
export const PAGE_TEXT_FIELD = 'x-patchtrail-page-text';

/** Most of a header is the trace of its transport, which costs as much to parse as the body. */
// prettier-ignore
const FIELDS_IN_USE = [
  'from', 'to', 'cc', 'reply-to', 'subject', 'date', 'message-id', 'in-reply-to', 'references', 'x-mailer',
  'list-id', 'list-post', 'x-beenthere', 'x-mailing-list', 'x-list-administrivia', 'x-mailman-version',
  'x-original-from', 'x-original-sender', 'x-mailfrom', PAGE_TEXT_FIELD,
  'content-type', 'content-disposition', 'content-transfer-encoding',
] as const;
export type FieldName = (typeof FIELDS_IN_USE)[number];

const FIELD_START = new RegExp(`\\n(${FIELDS_IN_USE.join('|')})[ \\t]*:`, 'gi');
const LF = 0x0a;
const CR = 0x0d;

/** The offset just past the blank line that ends the header, or the length when there is none. */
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

const toMimeNode = memoize((contentFields) => {
  const node = new MimeNode(false);
  node.addHeaderChunk(Buffer.from(contentFields, 'latin1'));
  node.parseHeaders();
  return node;
});

/** The top-level header of a mail. */
export class Header {
  readonly length: number;
  private readonly fields: InstanceType<typeof Headers>;

  constructor(raw: Buffer) {
    this.length = bodyOffset(raw);
    if (this.length > MAX_HEADER_BYTES) {
      throw new UnreadableMail(`the header is over the limit of ${MAX_HEADER_BYTES} bytes`);
    }
    this.fields = new Headers(fieldsInUse(raw.toString('latin1', 0, this.length)));
  }

  /** What the Content fields say of the body. */
  get node(): InstanceType<typeof MimeNode> {
    const content = this.fields.getList().filter(({ key }) => key.startsWith('content-'));
    return toMimeNode([...content.map(({ line }) => line), '', ''].join('\n'));
  }

  /** The first value, unfolded but otherwise as written; empty when the field is absent. */
  value(name: FieldName): string {
    return this.fields.getFirst(name);
  }

  values(name: FieldName): string[] {
    return this.fields.getDecoded(name).map(({ value }) => value);
  }

  text(name: FieldName): string {
    return decodeHeaderText(this.value(name));
  }
}

export function decodeHeaderText(value: string): string {
  return (value.includes('=?') ? libmime.decodeWords(value) : value).replace(/\s+/g, ' ').trim();
}
