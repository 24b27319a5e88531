import { MimeNode, Splitter, type SplitterChunk } from '@zone-eu/mailsplit';
import libbase64 from 'libbase64';
import libqp from 'libqp';
import type { Header } from './header.ts';
import { MAX_HEADER_BYTES, MAX_MIME_DEPTH, MAX_MIME_PARTS, UnreadableMail } from './limits.ts';
import { memoize } from './memoize.ts';
import type { Part } from './parts.ts';

export type Node = InstanceType<typeof MimeNode>;

function decodeTransfer(encoding: string | false, body: Buffer): Buffer {
  if (encoding === 'base64') return libbase64.decode(body.toString('latin1'));
  return encoding === 'quoted-printable' ? libqp.decode(body) : body;
}

export function toPart(node: Node, body: Buffer): Part {
  const inDigest = node.parentNode && node.parentNode.multipart === 'digest';
  const type = node.contentType && node.contentType.includes('/') ? node.contentType : 'text/plain';
  return {
    type: inDigest ? 'message/rfc822' : type,
    inDigest,
    name: node.filename || null,
    charset: node.charset || undefined,
    attached: node.disposition === 'attachment',
    flowed: node.flowed ? { deleteSpace: node.delSp } : null,
    bytes: decodeTransfer(node.encoding, body),
  };
}

const toNode = memoize((contentHeader) => {
  const node = new MimeNode(false);
  node.addHeaderChunk(Buffer.from(contentHeader, 'latin1'));
  node.parseHeaders();
  return node;
});

function depthOf(node: Node): number {
  return node.parentNode ? depthOf(node.parentNode) + 1 : 0;
}

export async function* splitChunks(raw: Buffer): AsyncGenerator<SplitterChunk> {
  const splitter = new Splitter({
    ignoreEmbedded: true,
    maxHeadSize: MAX_HEADER_BYTES,
    // The caller counts the parts itself, so that its error can name the limit.
    maxChildNodes: Infinity,
  });
  splitter.end(raw);
  try {
    yield* splitter as AsyncIterable<SplitterChunk>;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EMAXLEN') throw error;
    throw new UnreadableMail(`the header of a MIME part is over the limit of ${MAX_HEADER_BYTES} bytes`);
  }
}

async function splitMultipart(raw: Buffer): Promise<Part[]> {
  const leaves: { node: Node; chunks: Buffer[] }[] = [];
  let parts = 0;
  for await (const chunk of splitChunks(raw)) {
    if (chunk.type === 'body') leaves.at(-1)?.chunks.push(chunk.value);
    if (chunk.type !== 'node') continue;
    const node = chunk as Node;
    if (depthOf(node) > MAX_MIME_DEPTH) {
      throw new UnreadableMail(`MIME parts are nested over the limit of ${MAX_MIME_DEPTH} levels`);
    }
    if (node.parentNode && ++parts > MAX_MIME_PARTS) {
      throw new UnreadableMail(`the mail has more MIME parts than the limit of ${MAX_MIME_PARTS}`);
    }
    if (!node.multipart) leaves.push({ node, chunks: [] });
  }
  return leaves.map(({ node, chunks }) => toPart(node, Buffer.concat(chunks)));
}

/**
 * Splits a mail into its parts with mailparser's own splitter and decoders. mailparser's `text` would
 * corrupt a diff: it turns CRLF into LF, always unflows format=flowed, and joins inline parts.
 */
export async function readParts(raw: Buffer, header: Header): Promise<Part[]> {
  // Nearly all list mail has one part, and needs no stream.
  const node = toNode(header.contentHeader);
  const parts = node.multipart ? await splitMultipart(raw) : [];
  if (parts.length > 0) return parts;
  // A multipart whose boundary never occurs still has text worth reading.
  const whole = toPart(node, raw.subarray(header.length));
  return [node.multipart ? { ...whole, type: 'text/plain' } : whole];
}
