import { MimeNode } from '@zone-eu/mailsplit';
import libmime from 'libmime';
import { MAX_HEADER_BYTES, UnreadableMail } from './limits.ts';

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

/** The top-level header of a mail. */
export class Header {
  readonly node = new MimeNode(false);
  readonly length: number;

  constructor(raw: Buffer) {
    this.length = bodyOffset(raw);
    if (this.length > MAX_HEADER_BYTES) {
      throw new UnreadableMail(`the header is over the limit of ${MAX_HEADER_BYTES} bytes`);
    }
    this.node.addHeaderChunk(raw.subarray(0, this.length));
    this.node.parseHeaders();
  }

  /** The first value, unfolded but otherwise as written; empty when the field is absent. */
  value(name: string): string {
    return this.node.headers ? this.node.headers.getFirst(name) : '';
  }

  values(name: string): string[] {
    return this.node.headers ? this.node.headers.getDecoded(name).map(({ value }) => value) : [];
  }

  text(name: string): string {
    return decodeHeaderText(this.value(name));
  }
}

export function decodeHeaderText(value: string): string {
  return (value.includes('=?') ? libmime.decodeWords(value) : value).replace(/\s+/g, ' ').trim();
}
