// A mail from pipermail, labelled with the charset that pipermail declares only on its index page.
import { isUtf8 } from 'node:buffer';
import { decode } from 'libmime/lib/charset';

const FIELD = 'X-Patchtrail-Charset';
const LABEL = '[\\w.:-]{1,40}';
/** Mail servers put their fields on top, so a sender cannot write these. Restored attachments are marked above. */
const MARK = new RegExp(`^(?:X-Patchtrail-Restored-Attachments:.*\\n)?${FIELD}: (${LABEL})\\r?\\n`);
const MAX_MARK_BYTES = 1100;
/** Mail without a label is read so. */
const DEFAULT_LABEL = /^(?:utf-?8|(?:us-)?ascii|)$/i;
/** ISO-2022-JP starts its Japanese text with this, and has only ASCII bytes. */
const SHIFT = '\x1b$';

const markLine = (charset: string) => `${FIELD}: ${charset}\n`;
const typeLine = (charset: string) => `Content-Type: text/plain; charset=${charset}\n`;

/** A mail that needs no label keeps its bytes, and so stays the copy that came in any other way. */
export function withLabel(raw: Buffer, charset: string): Buffer {
  if (DEFAULT_LABEL.test(charset) || (isUtf8(raw) && !raw.includes(SHIFT))) return raw;
  const [header = ''] = raw.toString('latin1').split(/\n\r?\n/, 1);
  // Only an LF mail can take LF fields, and pipermail writes no other.
  if (!new RegExp(`^${LABEL}$`).test(charset) || /^content-type:|\r/im.test(header)) return raw;
  return Buffer.concat([Buffer.from(markLine(charset) + typeLine(charset)), raw]);
}

/** The charset of a labelled mail's header and body, or undefined for any other mail. */
export function labelOf(raw: Buffer): string | undefined {
  return raw[0] === 0x58 ? MARK.exec(raw.toString('latin1', 0, MAX_MARK_BYTES))?.[1] : undefined;
}

/** Gives the mail as pipermail has it. */
export function withoutLabel(raw: Buffer): Buffer {
  const charset = labelOf(raw);
  if (charset === undefined) return raw;
  return Buffer.from(
    raw.toString('latin1').replace(markLine(charset), '').replace(typeLine(charset), ''),
    'latin1',
  );
}

/** Gives a labelled mail in UTF-8, and labelled so. Any other mail stays as it is. */
export function asUtf8(raw: Buffer): Buffer {
  const charset = labelOf(raw);
  if (charset === undefined) return raw;
  const text = decode(raw, charset);
  return Buffer.from(
    text.replace(markLine(charset), markLine('utf-8')).replace(typeLine(charset), typeLine('utf-8')),
  );
}
