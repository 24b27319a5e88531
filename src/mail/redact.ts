// Rewrites the header fields and the parts of a mail that name a person. All else keeps its bytes.
import { hash } from 'node:crypto';
import libbase64 from 'libbase64';
import libmime from 'libmime';
import { decode } from 'libmime/lib/charset';
import { splitFields } from './fields.ts';
import { bodyOffset, Header, unfold } from './header.ts';
import { asUtf8 } from './labelled.ts';
import { MAX_MIME_PARTS, MAX_UNPACKED_BYTES, UnreadableMail } from './limits.ts';
import { readMail } from './mail.ts';
import { readMessageId } from './message-id.ts';
import { readParts, splitChunks, toPart, type Node } from './mime.ts';
import { withUnixLineEnds, type Part } from './parts.ts';
import type { Redactor } from './redact-text.ts';
import { isPlainText } from './text.ts';
import { Unpacker } from './unpack.ts';

const STRUCTURE_FIELD = /^(?:mime-version|content-transfer-encoding|date)$/;
const ADDRESS_FIELD = /^(?:.*-)?(?:from|sender|to|cc|bcc)$/;
const ID_FIELD = /^(?:message-id|in-reply-to|references)$/;
const MAILBOX = /(?:"[^"]*"|[^,])+/g;
const CONTENT_FIELD = /^content-(?:type|transfer-encoding|md5|length)$/;
/** `unfold` gives nothing of a field that has one. */
const UNICODE_LINE_BREAK = /\xe2\x80[\xa8\xa9]/g;
/** The mail itself, and three levels of attached ones. */
const LEVELS = 4;
const NOTE = 'An attachment was taken out, because it named a person who asked to be forgotten.\n';

const asBytes = (text: string) => Buffer.from(text).toString('latin1');

/** All the mails at one level share the limits of one mail, so that many parts cannot multiply the work. */
const newLevel = () => ({
  partsLeft: MAX_MIME_PARTS,
  before: new Unpacker(MAX_UNPACKED_BYTES),
  after: new Unpacker(MAX_UNPACKED_BYTES),
});
type Level = ReturnType<typeof newLevel>;

/** Encoded words are decoded only in a piece that hides the name, since decoding can bring out a comma. */
function redactEncoded(text: string, pieces: RegExp, redactor: Redactor, holdsIds = false): string {
  const plain = redactor.redact(text, { holdsIds });
  if (!plain.includes('=?')) return plain;
  return plain.replace(pieces, (piece) => {
    const decoded = piece.includes('=?') ? libmime.decodeWords(piece) : piece;
    const redacted = decoded === piece ? piece : redactor.redact(decoded, { holdsIds });
    return redacted === decoded ? piece : libmime.encodeWords(redacted.replace(/[\r\n]+/g, ' '), 'Q', 52);
  });
}

function redactHeader(header: Buffer, redactor: Redactor): string {
  const fields = splitFields(header).map(({ name, text }) => {
    if (!name) return redactor.redact(text);
    if (STRUCTURE_FIELD.test(name)) return text;
    const value = unfold(text.replace(UNICODE_LINE_BREAK, ' '));
    const redacted = redactEncoded(
      value,
      ADDRESS_FIELD.test(name) ? MAILBOX : /.+/g,
      redactor,
      ID_FIELD.test(name),
    );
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
async function isNamedIn(part: Part, redactor: Redactor, unpacker: Unpacker): Promise<boolean> {
  const parts = new Set([part, ...(await unpacker.unpack([part]))]);
  return [...parts].some((each) => redactBody(each, redactor) !== decode(each.bytes, each.charset));
}

/** Returns what replaces a part, or undefined if it stays. */
async function redactPart(
  part: Part,
  redactor: Redactor,
  level: Level,
  deeper: Level[],
): Promise<Part | undefined> {
  if (!(await isNamedIn(part, redactor, level.before))) return undefined;
  const isMail = part.type === 'message/rfc822' && deeper.length > 0;
  if (isMail || isPlainText(part) || part.type.startsWith('text/')) {
    const redacted = isMail
      ? { ...part, bytes: await rewrite(withUnixLineEnds(part.bytes), redactor, deeper) }
      : { ...part, charset: 'utf-8', bytes: Buffer.from(redactBody(part, redactor)) };
    if (!(await isNamedIn(redacted, redactor, level.after))) return redacted;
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

/** Returns a multipart's boundary, and what it becomes. One that holds the name is changed in the node's header. */
function renameBoundary(node: Node, redactor: Redactor): [string, string] {
  const type = libmime.parseHeaderValue((node.headers && node.headers.getFirst('content-type')) || '');
  const { boundary = '' } = type.params;
  if (!node.headers || !redactor.finds(boundary)) return [boundary, boundary];
  type.params.boundary = hash('sha1', boundary);
  node.headers.update('Content-Type', libmime.buildHeaderValue(type));
  return [boundary, type.params.boundary];
}

/** The boundaries stand between the parts, and so does the whole text of a multipart that has none. */
function redactBetweenParts(bytes: Buffer, boundaries: Map<string, string>, redactor: Redactor): string {
  function redactText(text: string): string {
    const decoded = Buffer.from(text, 'latin1').toString();
    const redacted = redactor.redact(decoded);
    return redacted === decoded ? text : asBytes(redacted);
  }
  const text = bytes.toString('latin1');
  let [result, done] = ['', 0];
  for (const { 1: rest = '', index } of text.matchAll(/^--(.+)/gm)) {
    const boundary = boundaries.has(rest) ? rest : rest.replace(/--$/, '');
    const renamed = boundaries.get(boundary);
    if (renamed === undefined) continue;
    result += `${redactText(text.slice(done, index))}--${renamed}`;
    done = index + `--${boundary}`.length;
  }
  return result + redactText(text.slice(done));
}

async function rewrite(
  raw: Buffer,
  redactor: Redactor,
  [level = newLevel(), ...deeper]: Level[],
): Promise<Buffer> {
  const pieces: { node?: Node; chunks: Buffer[] }[] = [];
  for await (const chunk of splitChunks(raw)) {
    if (chunk.type === 'node' && (chunk as Node).parentNode && --level.partsLeft < 0)
      throw new UnreadableMail(`the mail encloses more parts than the limit of ${MAX_MIME_PARTS}`);
    const last = pieces.at(-1);
    if (chunk.type === 'node') pieces.push({ node: chunk as Node, chunks: [] });
    else if (last && (chunk.type === 'body' || !last.node)) last.chunks.push(chunk.value);
    else pieces.push({ chunks: [chunk.value] });
  }
  const boundaries = new Map<string, string>();
  let result = '';
  for (const { node, chunks } of pieces) {
    const body = Buffer.concat(chunks);
    if (!node) {
      result += redactBetweenParts(body, boundaries, redactor);
      continue;
    }
    if (node.multipart) boundaries.set(...renameBoundary(node, redactor));
    const header = redactHeader(withUnixLineEnds(node.getHeaders()), redactor);
    const part = node.multipart ? undefined : await redactPart(toPart(node, body), redactor, level, deeper);
    result += part ? formatPart(header, part, node) : header + body.toString('latin1');
  }
  return Buffer.from(result, 'latin1');
}

async function isNamed(raw: Buffer, redactor: Redactor): Promise<boolean> {
  const header = raw.subarray(0, bodyOffset(raw));
  if (redactHeader(header, redactor) !== header.toString('latin1')) return true;
  const parts = await readParts(raw, new Header(raw));
  if (parts.length > 1 && redactor.finds(libmime.decodeWords(raw.toString()))) return true;
  const unpacker = new Unpacker(MAX_UNPACKED_BYTES);
  for (const part of parts) if (await isNamedIn(part, redactor, unpacker)) return true;
  return false;
}

/** Returns the mail without the names, or undefined if it has none. It keeps its own Message-ID. */
export async function redactMail(stored: Buffer, redactor: Redactor): Promise<Buffer | undefined> {
  const raw = asUtf8(withUnixLineEnds(stored));
  try {
    const messageId = readMessageId(new Header(raw));
    if (messageId !== null) redactor.kept.add(messageId);
    if (!(await isNamed(raw, redactor))) return undefined;
    const redacted = await rewrite(raw, redactor, Array.from({ length: LEVELS }, newLevel));
    if (redacted.equals(raw)) return undefined;
    if (messageId !== null) return redacted;
    // Such a mail's id is made from its text, which has now changed.
    const at = bodyOffset(redacted);
    const field = `\nMessage-ID: <${(await readMail(stored)).messageId}>\n\n`;
    const header = redacted.toString('latin1', 0, at).replace(/(?:\r?\n){0,2}$/, '');
    return Buffer.concat([Buffer.from(header + field, 'latin1'), redacted.subarray(at)]);
  } catch (error) {
    if (!(error instanceof UnreadableMail)) throw error;
    // Only its bytes are ever shown.
    const text = stored.toString('latin1');
    return redactor.finds(text) ? Buffer.from(redactor.redact(text), 'latin1') : undefined;
  }
}
