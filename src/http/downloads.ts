import { pipeline, Readable } from 'node:stream';
import { createGzip } from 'node:zlib';
import type { FastifyReply } from 'fastify';
import { readRaw } from '../archive/read/mail.ts';
import type { Database, MessageRow } from '../store/schema.ts';
import type { Reads } from './read-client.ts';
import type { ReadOptions } from './reads.ts';

const PLAIN_TEXT = 'text/plain; charset=utf-8';
const MAX_FILE_NAME_LENGTH = 100;
/** A low level is fast, which matters because each download is compressed as it is sent. */
const GZIP_LEVEL = 3;
/** A download is read in portions, between which other requests get their turn. */
const MAILS_PER_PORTION = 500;

/** The name may come from a mail, so it keeps only characters that are safe in a header and on a disk. */
function asDownload(reply: FastifyReply, name: string, type: string): FastifyReply {
  const safeName =
    name
      .replace(/[^\w.+-]+/g, '_')
      .replace(/^[._-]+/, '')
      .slice(-MAX_FILE_NAME_LENGTH) || 'attachment';
  return reply.type(type).header('content-disposition', `attachment; filename="${safeName}"`);
}

export async function sendRaw(reply: FastifyReply, db: Database, row: MessageRow): Promise<FastifyReply> {
  return reply.type(PLAIN_TEXT).send(await readRaw(db, row.id));
}

export async function sendDiff(reply: FastifyReply, reads: Reads, row: MessageRow): Promise<FastifyReply> {
  return reply.type(PLAIN_TEXT).send(await reads('diff', { row }, reply));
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

/** For HEAD, fastify would read a stream to its end. An empty one, unlike no body, claims no length. */
function sendStream(reply: FastifyReply, open: () => NodeJS.ReadableStream): FastifyReply {
  return reply.send(reply.request.method === 'HEAD' ? Readable.from([]) : open());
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

/** Sends mboxrd as a gzip file, because b4 and lei do not expect a content encoding. */
export function sendGzippedMbox(
  reply: FastifyReply,
  reads: Reads,
  ids: number[],
  name: string,
): FastifyReply {
  async function* portions(): AsyncGenerator<Buffer> {
    for (let at = 0; at < ids.length;) {
      const { bytes, mails } = await reads(
        'mboxPortion',
        { ids: ids.slice(at, at + MAILS_PER_PORTION) },
        reply,
      );
      at += mails;
      yield bytes;
    }
  }
  // An error destroys the gzip stream, which breaks off the response.
  return sendStream(asDownload(reply, name, 'application/gzip'), () =>
    pipeline(
      Readable.from(portions(), { highWaterMark: 1 }),
      createGzip({ level: GZIP_LEVEL }),
      () => undefined,
    ),
  );
}
