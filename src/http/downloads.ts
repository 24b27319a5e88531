import { pipeline, Readable } from 'node:stream';
import { createGzip } from 'node:zlib';
import type { FastifyReply } from 'fastify';
import Type, { type Static } from 'typebox';
import { readRaw } from '../archive/read/mail.ts';
import type { Database, MessageRow } from '../store/schema.ts';
import { ALL_LISTS } from './links.ts';
import type { Reads } from './read-client.ts';
import type { ReadOptions } from './reads.ts';

export const PLAIN_TEXT = 'text/plain; charset=utf-8';
const MAX_FILE_NAME_LENGTH = 100;
/** With an extension, this fits the 255 bytes that file systems allow a name. */
const MAX_TITLE_LENGTH = 240;
/** A low level is fast, which matters because each download is compressed as it is sent. */
const GZIP_LEVEL = 3;
/** A download is read in portions, between which other requests get their turn. */
const MAILS_PER_PORTION = 500;
/** A client that stops reading would keep its place in the budget for good. */
const MAX_SILENCE_MS = 300_000;

/** The name may come from a mail, so it keeps only characters that are safe in a header and on a disk. */
function asDownload(reply: FastifyReply, name: string, type: string): FastifyReply {
  const safeName =
    name
      .replace(/[^\w.+-]+/g, '_')
      .replace(/^[._-]+/, '')
      .slice(-MAX_FILE_NAME_LENGTH) || 'attachment';
  return reply.type(type).header('content-disposition', `attachment; filename="${safeName}"`);
}

export function sendText(reply: FastifyReply, text: string | Buffer): FastifyReply {
  return reply.type(PLAIN_TEXT).send(text);
}

export async function sendRaw(reply: FastifyReply, db: Database, row: MessageRow): Promise<FastifyReply> {
  return sendText(reply, await readRaw(db, row.id));
}

export async function sendDiff(reply: FastifyReply, reads: Reads, row: MessageRow): Promise<FastifyReply> {
  return sendText(reply, await reads('diff', { row }, reply));
}

/** The mail's own content type is never used, because a browser would run an HTML or SVG attachment. */
export async function sendAttachment(
  reply: FastifyReply,
  reads: Reads,
  row: MessageRow,
  index: number,
): Promise<FastifyReply> {
  const { name, bytes } = await reads('attachment', { row, index }, reply);
  return asDownload(reply, name ?? '', 'application/octet-stream').send(bytes);
}

export function sendRepairedMbox(reply: FastifyReply, mbox: Uint8Array): FastifyReply {
  return asDownload(reply, 'repaired.mbox', 'application/mbox').send(Buffer.from(mbox));
}

/** For HEAD, fastify would read a stream to its end. An empty one, unlike no body, claims no length. */
function sendStream(reply: FastifyReply, open: () => NodeJS.ReadableStream): FastifyReply {
  return reply.send(reply.request.method === 'HEAD' ? Readable.from([]) : open());
}

const flag = (description: string) => Type.Optional(Type.Boolean({ description }));

export const MboxQuery = Type.Object({
  dependencies: flag(
    'Put in front the patches of its dependencies that have not landed. If one is missing or they form a cycle, the answer is 422',
  ),
  remaining: flag('Leave out the patches that have landed or were closed, unless the open ones need them'),
  link: flag('Give each patch a Link trailer to its mail'),
});

export function toMboxOptions(
  { dependencies, remaining, link }: Static<typeof MboxQuery>,
  archiveUrl: string,
) {
  return { dependencies, remaining, linkTo: link ? archiveUrl : undefined };
}

export async function sendSeriesMbox(
  reply: FastifyReply,
  reads: Reads,
  options: ReadOptions<'seriesMbox'>,
): Promise<FastifyReply> {
  const mails = await reads(
    reply.request.method === 'HEAD' ? 'requireSeriesMbox' : 'seriesMbox',
    options,
    reply,
  );
  return sendStream(asDownload(reply, 'series.mbox', 'application/mbox'), () => Readable.from(mails ?? []));
}

/** `read` gives the first of the mails that it is asked for, and says how many those are. */
function inPortions(
  ids: number[],
  read: (ids: number[]) => Promise<{ bytes: Buffer; mails: number }>,
): Readable {
  async function* portions(): AsyncGenerator<Buffer> {
    for (let at = 0; at < ids.length;) {
      const { bytes, mails } = await read(ids.slice(at, at + MAILS_PER_PORTION));
      at += mails;
      yield bytes;
    }
  }
  return Readable.from(portions(), { highWaterMark: 1 });
}

/** Names a file without quotes, since git-pw takes all that follows `filename=` as the name. */
export function asPatchFile(reply: FastifyReply, title: string, extension: string): FastifyReply {
  const name =
    title
      .slice(0, MAX_TITLE_LENGTH)
      .replace(/[^\w.-]+/g, '-')
      .replace(/^[.-]+|-+$/g, '') || 'patch';
  return reply
    .type(extension === 'diff' ? 'text/x-patch' : PLAIN_TEXT)
    .header('content-disposition', `attachment; filename=${name}.${extension}`);
}

/** Sends these mails of a list in one mbox for `git am`. */
export function sendPatchesMbox(
  reply: FastifyReply,
  reads: Reads,
  list: string,
  rows: MessageRow[],
): FastifyReply {
  const ids = rows.map(({ id }) => id);
  const read = (portion: number[]) => reads('patchesPortion', { list, ids: portion }, reply);
  return sendStream(reply, () => inPortions(ids, read));
}

/** Sends mboxrd as a gzip file, because b4 and lei do not expect a content encoding. */
function sendGzipped(reply: FastifyReply, name: string, open: () => Readable): FastifyReply {
  reply.raw.setTimeout(MAX_SILENCE_MS, () => reply.raw.destroy());
  // An error destroys the gzip stream, which breaks off the response.
  return sendStream(asDownload(reply, name, 'application/gzip'), () =>
    pipeline(open(), createGzip({ level: GZIP_LEVEL }), () => undefined),
  );
}

export function sendGzippedMbox(
  reply: FastifyReply,
  reads: Reads,
  ids: number[],
  name: string,
  readName: 'mboxPortion' | 'matchesPortion' = 'mboxPortion',
): FastifyReply {
  const read = (portion: number[]) => reads(readName, { ids: portion }, reply);
  return sendGzipped(reply, name, () => inPortions(ids, read));
}

/** Sends every mail of a list, or of the archive. Not even their ids are held at once. */
export function sendListMbox(reply: FastifyReply, reads: Reads, list: string | undefined): FastifyReply {
  async function* portions(): AsyncGenerator<Buffer> {
    for (let after = 0; ;) {
      const { bytes, last } = await reads('listPortion', { list, after, limit: MAILS_PER_PORTION }, reply);
      if (last === null) return;
      after = last;
      yield bytes;
    }
  }
  return sendGzipped(reply, `${list ?? ALL_LISTS}.mbox.gz`, () =>
    Readable.from(portions(), { highWaterMark: 1 }),
  );
}
