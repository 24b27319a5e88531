// Fetches the mail of a span of days from HyperKitty, which makes each export anew and gives no validators.
import { hash } from 'node:crypto';
import { bodyOffset } from '../../mail/header.ts';
import { splitMbox } from '../files/mbox.ts';
import type { IncomingMail } from '../incoming.ts';
import { Refusal, type WebClient } from '../web/client.ts';
import { MAX_MBOX_BYTES, MBOX_TIMEOUT_MS, spoolMbox } from '../web/mbox-download.ts';
import type { Spool } from '../web/spool.ts';

const RANDOM_BOUNDARY = /^content-type: *multipart\/mixed;\s+boundary="(={15}\d{19}==)"/im;

/** By the Date header, in the server's time zone. `end` is not included. */
export interface Span {
  start: number;
  end: number;
}

const dayOf = (time: number) => new Date(time).toISOString().slice(0, 10);

export function exportUrl(list: URL, { start, end }: Span): URL {
  return new URL(`export/mail.mbox.gz?start=${dayOf(start)}&end=${dayOf(end)}`, list);
}

/** Each export draws a new MIME boundary, which would make a new copy of the mail each time it is read. */
function withSteadyBoundary(mail: IncomingMail): IncomingMail {
  const boundary = RANDOM_BOUNDARY.exec(mail.raw.toString('latin1', 0, bodyOffset(mail.raw)))?.[1];
  if (!boundary) return mail;
  const pieces = mail.raw.toString('latin1').split(boundary);
  // No mail can hold its own hash.
  const steady = hash('sha256', pieces.join('')).slice(0, boundary.length);
  return { ...mail, raw: Buffer.from(pieces.join(steady), 'latin1') };
}

/** Downloads an export whole. The result reads its mail, as often as it is called. */
export async function fetchExport(web: WebClient, url: URL, spool: Spool, signal: AbortSignal) {
  const request = { signal, gunzip: true, maxBytes: MAX_MBOX_BYTES, timeoutMs: MBOX_TIMEOUT_MS };
  try {
    await web.read(url, request, (body) => spoolMbox(body, url, spool));
  } catch (error) {
    if (!(error instanceof Refusal) || error.status !== 403) throw error;
    throw new Refusal(`${error.message}; the list may be private, or the site's exports turned off`, 403);
  }
  return async function* () {
    for await (const mail of splitMbox(spool.chunks(), url.href)) yield withSteadyBoundary(mail);
  };
}
