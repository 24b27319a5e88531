import { pipeline, Readable } from 'node:stream';
import { createGzip } from 'node:zlib';
import type { FastifyReply } from 'fastify';
import { NotFound } from '../archive/errors.ts';
import { readAnalysis, readRaw } from '../archive/read/mail.ts';
import { isCurrentPatch, loadSeriesMails, seriesMbox } from '../archive/read/series-mbox.ts';
import { mboxEntry } from '../mail/mboxrd.ts';
import { withUnixLineEnds } from '../mail/parts.ts';
import { diffBytes } from '../patch/section.ts';
import type { Database, MessageRow } from '../store/schema.ts';

const PLAIN_TEXT = 'text/plain; charset=utf-8';

/** A name from a mail keeps only what is harmless in a header and on a disk. */
function asDownload(reply: FastifyReply, name: string, type: string): FastifyReply {
  const harmless =
    name
      .replace(/[^\w.+-]+/g, '_')
      .replace(/^[._-]+/, '')
      .slice(-100) || 'attachment';
  return reply.type(type).header('content-disposition', `attachment; filename="${harmless}"`);
}

export async function sendRaw(reply: FastifyReply, db: Database, row: MessageRow): Promise<FastifyReply> {
  return reply.type(PLAIN_TEXT).send(await readRaw(db, row.id));
}

export async function sendDiff(reply: FastifyReply, db: Database, row: MessageRow): Promise<FastifyReply> {
  if (!row.has_diff) throw new NotFound(`<${row.message_id}> has no diff`);
  const { sections } = await readAnalysis(db, row.id);
  return reply.type(PLAIN_TEXT).send(Buffer.concat(sections.map(diffBytes)));
}

/** Never with the mail's own type: a browser would run an HTML or SVG attachment. */
export async function sendAttachment(
  reply: FastifyReply,
  db: Database,
  row: MessageRow,
  index: number,
): Promise<FastifyReply> {
  const attachment = (await readAnalysis(db, row.id)).mail.attachments[index];
  if (!attachment) throw new NotFound(`<${row.message_id}> holds no attachment ${index}`);
  return asDownload(reply, attachment.name ?? '', 'application/octet-stream').send(attachment.bytes);
}

export async function sendSeriesMbox(
  reply: FastifyReply,
  db: Database,
  row: MessageRow,
): Promise<FastifyReply> {
  const members = await loadSeriesMails(db, row);
  if (!members.some(isCurrentPatch))
    throw new NotFound(`the archive has no patch of the series <${row.message_id}>`);
  return asDownload(reply, 'series.mbox', 'application/mbox').send(Readable.from(seriesMbox(db, members)));
}

/** Gzipped mboxrd as a file and not as a content encoding, which is what b4 and lei expect. */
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
    pipeline(Readable.from(entries()), createGzip({ level: 3 }), () => undefined),
  );
}
