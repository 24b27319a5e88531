import { getBOMEncoding } from '@exodus/bytes/encoding.js';
import { describeOversize, MAX_MAIL_BYTES } from '../../mail/limits.ts';
import { gunzipped, peek, rejoin, type Chunks } from '../chunks.ts';
import { incomingMail, MailCollector, type IncomingMail, type SkippedInput } from '../incoming.ts';
import { EMLX_LENGTH, readEmlx } from './emlx.ts';
import { refusalOfFormat } from './foreign-formats.ts';
import { startsMbox } from './mbox-dialect.ts';
import { splitMbox } from './mbox.ts';
import { splitMmdf, startsMmdf } from './mmdf.ts';
import { mailFromPageText } from './page-text.ts';

export const SNIFFED_BYTES = 16 * 1024;
/** A byte-order mark and blank lines, which editors put on top. */
const LEADING_NOISE = /^(?:\xef\xbb\xbf)?(?:[ \t]*\r?\n)*/;
/** A mail that was saved from an mbox may keep an escaped separator. */
const ESCAPED_SEPARATORS = /^(?:>+From .*\r?\n)*/;
const MAIL_FIELD =
  /^(?:from|message-id|date|subject|received|return-path|delivered-to|x-patchtrail-page-text):/im;

/** Returns how many bytes of noise a file starts with, and the text after them. */
export function mailFileStart(head: Buffer): { noise: number; start: string } {
  const sniffed = head.toString('latin1', 0, SNIFFED_BYTES);
  const noise = LEADING_NOISE.exec(sniffed)?.[0].length ?? 0;
  return { noise, start: sniffed.slice(noise) };
}

function startsWithHeader(text: string): boolean {
  // A tar file starts with a name, which may have a colon, and NULs.
  return /^[!-9;-~]+:[^\0\n]*(?:\n|$)/.test(text) && MAIL_FIELD.test(text.split(/\n\r?\n/, 1)[0] ?? '');
}

export async function collectMail(chunks: Chunks, origin: string): Promise<IncomingMail> {
  const collector = new MailCollector();
  for await (const chunk of chunks) collector.add(chunk);
  return incomingMail(collector.bytes(), collector.size, origin);
}

async function* asUtf8(chunks: Chunks, encoding: string): Chunks {
  const decoder = new TextDecoder(encoding);
  for await (const chunk of chunks) yield Buffer.from(decoder.decode(chunk, { stream: true }));
}

async function* crToLf(chunks: Chunks): Chunks {
  for await (const chunk of chunks)
    yield Buffer.from(chunk.toString('latin1').replaceAll('\r', '\n'), 'latin1');
}

/** Undoes how a file was saved: gzipped, in UTF-16 as by PowerShell, or with the line ends of an old Mac. */
async function openFile(chunks: Chunks): ReturnType<typeof peek> {
  let file = await peek(gunzipped(chunks), SNIFFED_BYTES);
  const encoding = getBOMEncoding(file.head);
  if (encoding?.startsWith('utf-16'))
    file = await peek(asUtf8(rejoin(file.head, file.rest), encoding), SNIFFED_BYTES);
  const sniffed = file.head.subarray(0, SNIFFED_BYTES);
  const hasOnlyCr = !sniffed.includes('\n') && sniffed.includes('\r');
  return hasOnlyCr ? peek(crToLf(rejoin(file.head, file.rest)), SNIFFED_BYTES) : file;
}

/** Reads a file of any supported kind, telling the kind from its content and not its name. */
export async function* readMailFile(
  chunks: Chunks,
  name: string,
): AsyncGenerator<IncomingMail | SkippedInput> {
  const { head, rest } = await openFile(chunks);
  const { noise, start } = mailFileStart(head);
  const after = (prefix = '') => rejoin(head.subarray(noise + prefix.length), rest);
  const hasHeaderAfter = (prefix = '') => startsWithHeader(start.slice(prefix.length));
  if (startsMbox(start)) return yield* splitMbox(after(), name);
  if (startsMmdf(start)) return yield* splitMmdf(after(), name);
  const refusal = refusalOfFormat(start);
  if (refusal) return yield { origin: name, skipped: refusal };
  const separators = ESCAPED_SEPARATORS.exec(start)?.[0];
  if (hasHeaderAfter(separators)) return yield await collectMail(after(separators), name);
  const length = EMLX_LENGTH.exec(start)?.[0];
  if (length && hasHeaderAfter(length))
    return yield* readEmlx(Number(length), await collectMail(after(length), name));

  const { raw, size } = await collectMail(rejoin(head, rest), name);
  if (size === noise) return yield { origin: name, skipped: 'it is empty' };
  if (size > MAX_MAIL_BYTES)
    return yield { origin: name, skipped: `expected an mbox or a smaller file: ${describeOversize(size)}` };
  const page = mailFromPageText(raw);
  yield typeof page === 'string' ? { origin: name, skipped: page } : incomingMail(page, page.length, name);
}
