import { pipeline, Readable } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { describeOversize, MAX_MAIL_BYTES } from '../../mail/limits.ts';
import { incomingMail, MailCollector, type IncomingMail, type SkippedInput } from '../incoming.ts';
import { startsMbox } from './mbox-dialect.ts';
import { splitMbox } from './mbox.ts';
import { mailFromPageText } from './page-text.ts';

const SNIFFED_BYTES = 16 * 1024;
/** A byte-order mark and blank lines, which editors put on top. */
const LEADING_NOISE = /^(?:\xef\xbb\xbf)?(?:[ \t]*\r?\n)*/;
const MAIL_FIELD =
  /^(?:from|message-id|date|subject|received|return-path|delivered-to|x-patchtrail-page-text):/im;

type Chunks = AsyncIterable<Buffer>;

/** Splits off the first bytes of a stream, which may come in chunks of any size. */
async function peek(chunks: Chunks): Promise<{ head: Buffer; rest: Chunks }> {
  const iterator = chunks[Symbol.asyncIterator]();
  let head: Buffer = Buffer.alloc(0);
  while (head.length < SNIFFED_BYTES) {
    const next = await iterator.next();
    if (next.done) break;
    head = head.length > 0 ? Buffer.concat([head, next.value]) : next.value;
  }
  return { head, rest: { [Symbol.asyncIterator]: () => iterator } };
}

async function* rejoin(head: Buffer, rest: Chunks): Chunks {
  yield head;
  yield* rest;
}

function startsWithHeader(text: string): boolean {
  return /^[!-9;-~]+:/.test(text) && MAIL_FIELD.test(text.split(/\n\r?\n/, 1)[0] ?? '');
}

export async function collectMail(chunks: Chunks, origin: string): Promise<IncomingMail> {
  const collector = new MailCollector();
  for await (const chunk of chunks) collector.add(chunk);
  return incomingMail(collector.bytes(), collector.size, origin);
}

/** Reads a file of any supported kind, telling the kind from its content and not its name. */
export async function* readMailFile(
  chunks: Chunks,
  name: string,
): AsyncGenerator<IncomingMail | SkippedInput> {
  let { head, rest } = await peek(chunks);
  if (head[0] === 0x1f && head[1] === 0x8b) {
    const gunzip = createGunzip({ chunkSize: 1024 * 1024 });
    // An error destroys the gunzip stream, and so reaches whoever reads it.
    ({ head, rest } = await peek(pipeline(Readable.from(rejoin(head, rest)), gunzip, () => undefined)));
  }
  const sniffed = head.toString('latin1', 0, SNIFFED_BYTES);
  const noise = LEADING_NOISE.exec(sniffed)?.[0].length ?? 0;
  const start = sniffed.slice(noise);
  if (startsMbox(start)) return yield* splitMbox(rejoin(head.subarray(noise), rest), name);
  if (startsWithHeader(start)) return yield await collectMail(rejoin(head.subarray(noise), rest), name);

  const { raw, size } = await collectMail(rejoin(head, rest), name);
  if (size === noise) return yield { origin: name, skipped: 'it is empty' };
  if (size > MAX_MAIL_BYTES)
    return yield { origin: name, skipped: `expected an mbox or a smaller file: ${describeOversize(size)}` };
  const page = mailFromPageText(raw);
  if (page) return yield incomingMail(page, page.length, name);
  const skipped = raw.includes(0)
    ? 'expected text, got a file with NUL bytes (gzipped mail is read; unpack a tar, zip or other archive first)'
    : 'expected an mbox, mail or archive page, got text with no mail header, tagged subject or diff';
  yield { origin: name, skipped };
}
