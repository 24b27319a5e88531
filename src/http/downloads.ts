import { pipeline, Readable } from 'node:stream';
import { createGzip } from 'node:zlib';
import type { FastifyReply } from 'fastify';
import { NotFound } from '../archive/errors.ts';
import { loadSeriesToApply, readDiff } from '../archive/read/downloads.ts';
import { readAnalysis, readRaw } from '../archive/read/mail.ts';
import { seriesMbox } from '../archive/read/series-mbox.ts';
import { mboxEntry } from '../mail/mboxrd.ts';
import { withUnixLineEnds } from '../mail/parts.ts';
import type { Database, MessageRow } from '../store/schema.ts';

const PLAIN_TEXT = 'text/plain; charset=utf-8';
const MAX_FILE_NAME_LENGTH = 100;
/** A low level is fast, which matters because each download is compressed as it is sent. */
const GZIP_LEVEL = 3;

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

export async function sendDiff(reply: FastifyReply, db: Database, row: MessageRow): Promise<FastifyReply> {
  return reply.type(PLAIN_TEXT).send(await readDiff(db, row));
}

/** The mail's own content type is never used, because a browser would run an HTML or SVG attachment. */
export async function sendAttachment(
  reply: FastifyReply,
  db: Database,
  row: MessageRow,
  index: number,
): Promise<FastifyReply> {
  const attachment = (await readAnalysis(db, row.id)).mail.attachments[index];
  if (!attachment) throw new NotFound(`<${row.message_id}> has no attachment ${index}`);
  return asDownload(reply, attachment.name ?? '', 'application/octet-stream').send(attachment.bytes);
}

export async function sendSeriesMbox(
  reply: FastifyReply,
  db: Database,
  row: MessageRow,
): Promise<FastifyReply> {
  const members = await loadSeriesToApply(db, row);
  return asDownload(reply, 'series.mbox', 'application/mbox').send(Readable.from(seriesMbox(db, members)));
}

/** Sends mboxrd as a gzip file, because b4 and lei do not expect a content encoding. */
export function sendGzippedMbox(
  reply: FastifyReply,
  db: Database,
  ids: number[],
  name: string,
): FastifyReply {
  async function* entries(): AsyncGenerator<Buffer> {
    for (const id of ids) yield mboxEntry(withUnixLineEnds(await readRaw(db, id)));
  }
  // An error destroys the gzip stream, which breaks off the response.
  return asDownload(reply, name, 'application/gzip').send(
    pipeline(Readable.from(entries()), createGzip({ level: GZIP_LEVEL }), () => undefined),
  );
}
