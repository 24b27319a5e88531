import { gunzipSync } from 'node:zlib';
import bzip from 'seek-bzip';
import { Header } from './header.ts';
import { checkLineCount, MAX_MIME_PARTS, UnreadableMail } from './limits.ts';
import { readParts } from './mime.ts';
import { isAttachment, withUnixLineEnds, type Part } from './parts.ts';
import { takeUuencoded } from './uuencode.ts';

/** Each level is parsed again, so a mail or compressed file inside more than this many others is left as it is. */
const MAX_LEVELS = 3;
/** A failure may do all the work that is allowed, so no file is tried after this many. */
const MAX_FAILURES = 3;
/** How xz, zstd and zip files start. */
const UNSUPPORTED_START = /^(?:\xfd7zXZ|\(\xb5\/\xfd|PK\x03\x04)/;
/** Office documents are zip files too, but nobody expects a patch in them. */
const UNSUPPORTED_NAME = /\.(?:t?xz|zst|zip)$/i;
const TAR_MARK = { text: 'ustar', at: 257 };
const BYTE_ORDER_MARK = /^(?:\xff\xfe|\xfe\xff|\xef\xbb\xbf)/;
const DIFF_MARKS = ['\n@@ -', 'diff --git ', `\n${'*'.repeat(15)}`];
/** A saved mail needs decoding if its header has one of these fields. */
const ENCODED_MAIL =
  /^(?:From .*\n)?(?=[\w-]+:)(?:.+\n){0,200}?content-(?:transfer-encoding: *(?:base64|quoted-p)|type: *multipart)/i;
const UUENCODED_END = Buffer.from('\nend');
const SAVED_HEADER_BYTES = 16 * 1024;

function bunzip(bytes: Buffer, maxBytes: number): Buffer {
  const output = Buffer.allocUnsafe(maxBytes);
  let length = 0;
  bzip.decode(bytes, {
    writeByte(byte) {
      if (length === maxBytes) throw new RangeError('the output is over the limit');
      output[length++] = byte;
    },
  });
  return Buffer.from(output.subarray(0, length));
}

function decompressorOf(start: string): typeof bunzip | null {
  if (start.startsWith('\x1f\x8b')) return (bytes, maxOutputLength) => gunzipSync(bytes, { maxOutputLength });
  return /^BZh\d1AY&SY/.test(start) ? bunzip : null;
}

function asFile(name: string | null, bytes: Buffer, { enclosure }: Part): Part {
  const type = 'application/octet-stream';
  return { type, name, bytes, charset: undefined, attached: true, flowed: null, enclosure };
}

function hasDiff({ bytes }: Part): boolean {
  return DIFF_MARKS.some((mark) => bytes.includes(mark));
}

function isInUnsupportedFormat({ bytes, name }: Part): boolean {
  if (UNSUPPORTED_START.test(bytes.toString('latin1', 0, 10))) return UNSUPPORTED_NAME.test(name ?? '');
  const { text, at } = TAR_MARK;
  return bytes.toString('latin1', at, at + text.length) === text && bytes[at - 1] === 0;
}

function isMail(part: Part): boolean {
  if (/^message\/(?:rfc822|global)$/.test(part.type)) return true;
  if (!isAttachment(part)) return false;
  const start = part.bytes.toString('latin1', 0, SAVED_HEADER_BYTES).replaceAll('\r\n', '\n');
  return ENCODED_MAIL.test(start) && !part.bytes.includes('\n\nFrom ');
}

/** Opens what is packed inside the parts of one mail, within one limit for them all. */
export class Unpacker {
  /** Whether a compressed file was left unread, because it is damaged, over the limit or in another format. */
  hasLeftPacked = false;
  private failures = 0;
  private partsLeft = MAX_MIME_PARTS;

  constructor(private bytesLeft: number) {}

  async unpack(parts: Part[], level = 0): Promise<Part[]> {
    if (level > MAX_LEVELS) return parts;
    if (level > 0 && (this.partsLeft -= parts.length) < 0)
      throw new UnreadableMail(`the mail encloses more parts than the limit of ${MAX_MIME_PARTS}`);
    const unpacked = [];
    for (const part of parts) unpacked.push(...(await this.open(part, level + 1)));
    return unpacked;
  }

  private async open(part: Part, level: number): Promise<Part[]> {
    const start = part.bytes.toString('latin1', 0, 10);
    const decompress = decompressorOf(start);
    if (decompress) {
      const bytes = this.withinLimit(decompress, part.bytes);
      // Compressed logs and configurations are large, and nobody searches for them.
      return bytes ? (await this.unpack([asFile(part.name, bytes, part)], level)).filter(hasDiff) : [];
    }
    if (isInUnsupportedFormat(part)) {
      this.hasLeftPacked = true;
      return [part];
    }
    if (BYTE_ORDER_MARK.test(start) || /^utf-?16(?:[lb]e)?$/i.test(part.charset ?? '')) {
      const label = /16be/i.test(part.charset ?? '') ? 'utf-16be' : 'utf-16le';
      // Few mails need this library, and it is slow to load.
      const { legacyHookDecode } = await import('@exodus/bytes/encoding.js');
      // The mark outranks the label.
      return [{ ...part, charset: 'utf-8', bytes: Buffer.from(legacyHookDecode(part.bytes, label)) }];
    }
    if (isMail(part)) return this.openMail(part, level);
    if (!part.bytes.includes(UUENCODED_END) || !/^begin [0-7]{3}/m.test(part.bytes.toString('latin1')))
      return [part];
    checkLineCount([part.bytes]);
    const { files, rest } = takeUuencoded(part.bytes);
    const decoded = files.map(({ name, bytes }) => asFile(name, bytes, part));
    const patches = (await this.unpack(decoded, level)).filter(hasDiff);
    return patches.length > 0 ? [{ ...part, bytes: rest }, ...patches] : [part];
  }

  private withinLimit(decompress: typeof bunzip, packed: Buffer): Buffer | null {
    if (this.failures === MAX_FAILURES) return null;
    try {
      const bytes = decompress(packed, this.bytesLeft);
      this.bytesLeft -= bytes.length;
      return bytes;
    } catch {
      this.failures++;
      this.hasLeftPacked = true;
      return null;
    }
  }

  /** Gives the parts of an attached mail, with its author, date and subject above its body. */
  private async openMail(enclosure: Part, level: number): Promise<Part[]> {
    const raw = withUnixLineEnds(enclosure.bytes);
    const header = new Header(raw);
    const fields = header.written(['from', 'date', 'subject']);
    if (fields.length === 0) return [enclosure];
    const inner = (await readParts(raw, header)).map((part) => ({ ...part, enclosure }));
    const parts = await this.unpack(inner, level);
    const body = parts.find((part) => part.type === 'text/plain' && !isAttachment(part));
    const bytes = Buffer.concat([fields, Buffer.from('\n\n'), body?.bytes ?? Buffer.alloc(0)]);
    return [
      { ...(body ?? enclosure), type: 'message/rfc822', name: enclosure.name, bytes, enclosure },
      ...parts.filter((part) => part !== body).map((part) => ({ ...part, attached: true })),
    ];
  }
}
