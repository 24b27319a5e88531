import { isAscii, isUtf8 } from 'node:buffer';
import libmime from 'libmime';
import { decode } from 'libmime/lib/charset';

/** Bytes, and the charset that the mail says they are in. */
export interface Labelled {
  bytes: Buffer;
  charset: string | undefined;
}

const ASCII_LABEL = /^(?:us[-_]?)?ascii$|^ansi_x3/i;
/** These charsets shift out of ASCII within seven bits, and libmime decodes none of them. */
const SHIFTS: [label: RegExp, shift: string][] = [
  [/utf-?7/i, '+'],
  [/2022-?(?:kr|cn)/i, '\x0e'],
  [/^hz/i, '~{'],
];
const ENCODED_WORD_LABEL = /=\?([^?\s]{1,60})\?(?=[bq]\?)/gi;
/** Decoded text has no lone surrogates, so one can stand for a byte that was not decoded. */
const KEPT_BYTES = /([\udc80-\udcff]+)/u;
const KEPT_BYTE_BASE = 0xdc00;

/** Whether some of the bytes do not exist in the charset of their label. */
export function isUndecodable({ bytes, charset }: Labelled): boolean {
  if (isAscii(bytes)) return false;
  return ASCII_LABEL.test(charset ?? '') || (!isUtf8(bytes) && decode(bytes, charset).includes('\ufffd'));
}

/** Whether the label is evidently wrong, or of no use. Text in another charset is almost never valid UTF-8 by chance. */
export function contradictsLabel(labelled: Labelled): boolean {
  const { bytes, charset } = labelled;
  if (isAscii(bytes))
    return SHIFTS.some(([label, shift]) => label.test(charset ?? '') && bytes.includes(shift));
  return isUndecodable(labelled) || (isUtf8(bytes) && decode(bytes, charset) !== bytes.toString());
}

/** Relabels a field's encoded words so that they decode to one character for each byte. */
export function withBinaryWords(value: string): string {
  return value.replace(ENCODED_WORD_LABEL, '=?binary?');
}

/** Returns the bytes that a field's encoded words stand for. It has none if the field has no single label. */
export function encodedWordsOf(value: string): Labelled {
  const labels = new Set([...value.matchAll(ENCODED_WORD_LABEL)].map(([, label]) => label?.toLowerCase()));
  const isPlain = labels.size === 1 && isAscii(Buffer.from(value));
  const text = isPlain ? libmime.decodeWords(withBinaryWords(value)) : '';
  return { bytes: Buffer.from(text, 'latin1'), charset: [...labels][0] };
}

/** Marks each character of a binary string as a byte, which `toBytes` writes back unchanged. */
export function keepBytes(binary: string): string {
  return binary.replace(/[\x80-\xff]/g, (byte) => String.fromCharCode(KEPT_BYTE_BASE + byte.charCodeAt(0)));
}

export function hasKeptBytes(text: string): boolean {
  return KEPT_BYTES.test(text);
}

/** Encodes text as UTF-8, apart from the bytes that `keepBytes` marked. */
export function toBytes(text: string): Buffer {
  // Latin-1 keeps the low byte of each character.
  return Buffer.concat(text.split(KEPT_BYTES).map((run, at) => Buffer.from(run, at % 2 ? 'latin1' : 'utf8')));
}
