// Rewrites the header fields and the parts of a mail that name a person. All else keeps its bytes.
import libbase64 from 'libbase64';
import libmime from 'libmime';
import { decode } from 'libmime/lib/charset';
import { splitFields } from './fields.ts';
import { bodyOffset, Header, unfold } from './header.ts';
import { asUtf8 } from './labelled.ts';
import { MAX_UNPACKED_BYTES, UnreadableMail } from './limits.ts';
import { readMail } from './mail.ts';
import { readMessageId } from './message-id.ts';
import { readParts, splitChunks, toPart, withUnixLineEnds, type Node, type Part } from './parts.ts';
import type { Redactor } from './redact-text.ts';
import { isPlainText } from './text.ts';
import { Unpacker } from './unpack.ts';

const STRUCTURE_FIELD = /^(?:mime-version|content-transfer-encoding|date)$/;
const ADDRESS_FIELD = /^(?:.*-)?(?:from|sender|to|cc|bcc)$/;
const MAILBOX = /(?:"[^"]*"|[^,])+/g;
const CONTENT_FIELD = /^content-(?:type|transfer-encoding|md5|length)$/;
const MAX_LEVELS = 3;
const NOTE = 'An attachment was taken out, because it named a person who asked to be forgotten.\n';

const asBytes = (text: string) => Buffer.from(text).toString('latin1');

/** Encoded words are decoded only in a piece that hides the name, since decoding can bring out a comma. */
function redactEncoded(text: string, pieces: RegExp, redactor: Redactor): string {
  return redactor.redact(text).replace(pieces, (piece) => {
    const decoded = piece.includes('=?') ? libmime.decodeWords(piece) : piece;
    const redacted = decoded === piece ? piece : redactor.redact(decoded);
    return redacted === decoded ? piece : libmime.encodeWords(redacted.replace(/[\r\n]+/g, ' '), 'Q', 52);
  });
}

function redactHeader(header: Buffer, redactor: Redactor): string {
  const fields = splitFields(header).map(({ name, text }) => {
    if (!name) return redactor.redact(text);
    if (STRUCTURE_FIELD.test(name) || /^content-type:\s*multipart/i.test(text)) return text;
    const value = unfold(text);
    const redacted = redactEncoded(value, ADDRESS_FIELD.test(name) ? MAILBOX : /.+/g, redactor);
    if (redacted === value) return text;
    // Its key holds the name too.
    if (name.startsWith('autocrypt')) return '';
    const field = `${text.slice(0, text.indexOf(':'))}: ${redacted}`;
    return `${asBytes(libmime.foldLines(field, 76).replaceAll('\r', ''))}\n`;
  });
  return fields.join('');
}

const redactBody = (part: Part, redactor: Redactor) =>
  redactEncoded(decode(part.bytes, part.charset), /^.*$/gm, redactor);

/** Looks into what the archive itself would unpack, and into the bytes of any other file. */
async function isNamedIn(part: Part, redactor: Redactor): Promise<boolean> {
  const parts = new Set([part, ...(await new Unpacker(MAX_UNPACKED_BYTES).unpack([part]))]);
  return [...parts].some((each) => redactBody(each, redactor) !== decode(each.bytes, each.charset));
}

/** Returns what replaces a part, or undefined if it stays. */
async function redactPart(part: Part, redactor: Redactor, level: number): Promise<Part | undefined> {
  if (!(await isNamedIn(part, redactor))) return undefined;
  const isMail = part.type === 'message/rfc822' && level < MAX_LEVELS;
  if (isMail || isPlainText(part) || part.type.startsWith('text/')) {
    const redacted = isMail
      ? { ...part, bytes: await rewrite(withUnixLineEnds(part.bytes), redactor, level + 1) }
      : { ...part, charset: 'utf-8', bytes: Buffer.from(redactBody(part, redactor)) };
    if (!(await isNamedIn(redacted, redactor))) return redacted;
  }
  return { ...part, type: 'text/plain', charset: 'utf-8', flowed: null, bytes: Buffer.from(NOTE) };
}

/** Base64 is kept for a part that had it, and is needed for one whose lines could end the part or lose a CR. */
function formatPart(header: string, { type, charset, name, flowed, bytes }: Part, node: Node): string {
  const others = splitFields(Buffer.from(header, 'latin1')).filter(
    (field) => field.name && !CONTENT_FIELD.test(field.name),
  );
  const params = {
    ...(charset && { charset }),
    ...(name && !node.disposition && { name: 'attachment' }),
    ...(flowed && { format: 'flowed', delsp: flowed.deleteSpace ? 'yes' : 'no' }),
  };
  const isEncoded = ['base64', 'quoted-printable'].includes(node.encoding || '');
  const asBase64 = isEncoded && (!!node.parentNode || bytes.includes('\r'));
  return [
    others.map(({ text }) => text).join(''),
    `Content-Type: ${libmime.buildHeaderValue({ value: type, params })}\n`,
    `Content-Transfer-Encoding: ${asBase64 ? 'base64' : '8bit'}\n\n`,
    asBase64 ? libbase64.wrap(bytes.toString('base64'), 76).replaceAll('\r', '') : bytes.toString('latin1'),
  ].join('');
}

async function rewrite(raw: Buffer, redactor: Redactor, level: number): Promise<Buffer> {
  const pieces: { node?: Node; chunks: Buffer[] }[] = [];
  for await (const chunk of splitChunks(raw)) {
    const last = pieces.at(-1);
    if (chunk.type === 'node') pieces.push({ node: chunk as Node, chunks: [] });
    else if (last && (chunk.type === 'body' || !last.node)) last.chunks.push(chunk.value);
    else pieces.push({ chunks: [chunk.value] });
  }
  let result = '';
  for (const { node, chunks } of pieces) {
    const body = Buffer.concat(chunks);
    if (!node) {
      // The boundaries are here, and the whole text of a multipart that has none.
      const redacted = redactor.redact(body.toString());
      result += redacted === body.toString() ? body.toString('latin1') : asBytes(redacted);
      continue;
    }
    const header = redactHeader(withUnixLineEnds(node.getHeaders()), redactor);
    const part = node.multipart ? undefined : await redactPart(toPart(node, body), redactor, level);
    result += part ? formatPart(header, part, node) : header + body.toString('latin1');
  }
  return Buffer.from(result, 'latin1');
}

async function isNamed(raw: Buffer, redactor: Redactor): Promise<boolean> {
  const header = raw.subarray(0, bodyOffset(raw));
  if (redactHeader(header, redactor) !== header.toString('latin1')) return true;
  const parts = await readParts(raw, new Header(raw));
  if (parts.length > 1 && redactor.finds(libmime.decodeWords(raw.toString()))) return true;
  for (const part of parts) if (await isNamedIn(part, redactor)) return true;
  return false;
}

/** Returns the mail without the names, or undefined if it has none. It keeps its own Message-ID. */
export async function redactMail(stored: Buffer, redactor: Redactor): Promise<Buffer | undefined> {
  const raw = asUtf8(withUnixLineEnds(stored));
  try {
    const messageId = readMessageId(new Header(raw));
    if (messageId !== null) redactor.kept.add(messageId);
    if (!(await isNamed(raw, redactor))) return undefined;
    const redacted = await rewrite(raw, redactor, 0);
    if (redacted.equals(raw)) return undefined;
    if (messageId !== null) return redacted;
    // Such a mail's id is made from its text, which has now changed.
    const field = Buffer.from(`Message-ID: <${(await readMail(stored)).messageId}>\n`);
    const at = bodyOffset(redacted) - 1;
    return Buffer.concat([redacted.subarray(0, at), field, redacted.subarray(at)]);
  } catch (error) {
    if (!(error instanceof UnreadableMail)) throw error;
    // Only its bytes are ever shown.
    const text = stored.toString('latin1');
    return redactor.finds(text) ? Buffer.from(redactor.redact(text), 'latin1') : undefined;
  }
}
