import libmime from 'libmime';
import { decode } from 'libmime/lib/charset';
import { withoutClearSignature } from './clear-signed.ts';
import { footerStart } from './footer.ts';
import { crlfToLf, type Part } from './parts.ts';

/** A text part of a mail, decoded into lines, without the list's footer. */
export interface Text {
  part: Part;
  /** The bytes that `lines` were decoded from, line for line. */
  bytes: Buffer;
  lines: string[];
}

/** Converting HTML costs far more than reading text, so only its start is made searchable. */
const MAX_HTML_BYTES = 512 * 1024;
const TEXT_TYPE = /^text\/(?!html)|^message\/rfc822|patch|diff|mbox/;
const GENERIC_TYPE = /^application\/(?:octet-stream|text|unknown|x-unknown)/;

/** Whether a part can be read as text. Patches often arrive with a generic binary type. */
export function isPlainText(part: Part): boolean {
  if (TEXT_TYPE.test(part.type)) return true;
  const mayBePatch = GENERIC_TYPE.test(part.type) || /\.(?:patch|diff)$/i.test(part.name ?? '');
  return mayBePatch && !part.bytes.includes(0);
}

/**
 * A list that re-encodes a body as base64 can include the CRLF of transport. Diff tools never end their
 * own header lines with CR, which distinguishes this case from a patch to a CRLF file.
 */
function hasEncodedTransportCrlf(bytes: Buffer): boolean {
  if (!bytes.includes(0x0d)) return false;
  const diffHeader = bytes.indexOf('\n+++ ');
  return bytes[bytes.indexOf('\n', diffHeader + 1) - 1] === 0x0d;
}

function toText(part: Part, bytes: Buffer): Text {
  const lines = decode(bytes, part.charset).replaceAll('\0', '\ufffd').split('\n');
  if (lines.at(-1) === '') lines.pop();
  lines.length = footerStart(lines);
  return { part, bytes, lines };
}

export function readText(part: Part): Text {
  return toText(
    part,
    withoutClearSignature(hasEncodedTransportCrlf(part.bytes) ? crlfToLf(part.bytes) : part.bytes),
  );
}

/** Returns the text without the white space that transport adds or drops, at line ends and at both ends. */
export function trimmedText({ lines }: Text): string {
  return lines
    .map((line) => line.trimEnd())
    .join('\n')
    .trim();
}

/**
 * Joins the lines of a `format=flowed` part. Callers must check the result, since the label is often
 * wrong.
 */
export function unflow({ part, bytes }: Text): Text {
  const joined = libmime.decodeFlowed(bytes.toString('latin1'), part.flowed?.deleteSpace);
  return toText(part, Buffer.from(joined, 'latin1'));
}

/** Converts an HTML part to plain text. */
export async function readHtml(part: Part): Promise<Text> {
  const html = decode(part.bytes.subarray(0, MAX_HTML_BYTES), part.charset);
  // Most processes never meet HTML, and need not load its parser.
  const { htmlToText } = await import('./html.ts');
  const text = await htmlToText(html);
  return toText({ ...part, charset: 'utf-8' }, Buffer.from(text));
}
