// A mail from pipermail, with attachments put back that pipermail had scrubbed from it.
import { hash } from 'node:crypto';
import libbase64 from 'libbase64';
import libmime from 'libmime';
import { bodyOffset } from './header.ts';
import { labelOf } from './labelled.ts';
import { withUnixLineEnds } from './parts.ts';
import type { ScrubbedAttachment } from './scrubbed.ts';

const FIELD = 'X-Patchtrail-Restored-Attachments';
/** Mail servers and pipermail put their own fields on top, so a sender cannot write the first one. */
const MARK = new RegExp(`^${FIELD}:((?: \\d+)+)\\r?\\n`);
const MAX_MARK_BYTES = 998;
const CONTENT_FIELD = /^content-[\w-]+[ \t]*:.*\n(?:[ \t].*\n)*/gim;
const MAX_NAME_LENGTH = 200;
const LEAF_TYPE = /^(?!multipart\/|message\/)[\w.+-]{1,60}\/[\w.+-]{1,100}$/i;

export interface RestoredAttachment extends ScrubbedAttachment {
  /** Which of the mail's notes stands for it, counted from 0. */
  index: number;
  bytes: Buffer;
}

/** Returns which of a mail's notes have their attachment in it. All its parts but the first are those attachments. */
export function restoredNotes(raw: Buffer): number[] {
  if (raw[0] !== FIELD.charCodeAt(0)) return [];
  return (
    MARK.exec(raw.toString('latin1', 0, MAX_MARK_BYTES))?.[1]
      ?.trim()
      .split(' ')
      .map(Number) ?? []
  );
}

/** How much a mail has back of what pipermail drops: one for each attachment, and one for its charset. */
export function countRestored(raw: Buffer): number {
  return restoredNotes(raw).length + (labelOf(raw) ? 1 : 0);
}

function formatPart({ name, type, bytes }: RestoredAttachment): string {
  const params = name === null ? {} : { filename: name.replace(/\p{Cc}/gu, ' ').slice(0, MAX_NAME_LENGTH) };
  return [
    `Content-Type: ${type === null ? 'text/plain' : LEAF_TYPE.test(type) ? type : 'application/octet-stream'}`,
    `Content-Disposition: ${libmime.buildHeaderValue({ value: 'attachment', params })}`,
    'Content-Transfer-Encoding: base64',
    '',
    libbase64.wrap(bytes.toString('base64'), 76).replaceAll('\r', ''),
  ].join('\n');
}

/** Makes a MIME mail whose first part is the body as it was, notes included. The same input gives the same bytes. */
export function withAttachments(scrubbed: Buffer, attachments: RestoredAttachment[]): Buffer {
  const raw = withUnixLineEnds(scrubbed);
  const body = bodyOffset(raw);
  const header = raw.toString('latin1', 0, body - 1);
  const outer = header.replace(CONTENT_FIELD, '').replace(/^mime-version:.*\n/im, '');
  const inner = header.match(CONTENT_FIELD)?.join('') ?? 'Content-Transfer-Encoding: 8bit\n';
  // No mail can hold its own hash.
  const boundary = hash('sha256', raw).slice(0, 40);
  const parts = attachments.map((attachment) => `\n--${boundary}\n${formatPart(attachment)}`);
  return Buffer.concat([
    Buffer.from(`${FIELD}: ${attachments.map(({ index }) => index).join(' ')}\n`),
    Buffer.from(outer, 'latin1'),
    Buffer.from(`MIME-Version: 1.0\nContent-Type: multipart/mixed; boundary="${boundary}"\n\n`),
    Buffer.from(`--${boundary}\n${inner}\n`, 'latin1'),
    raw.subarray(body),
    Buffer.from(`${parts.join('')}\n--${boundary}--\n`),
  ]);
}

/** Gives a restored mail as pipermail has it, but for its MIME fields. */
export function withoutAttachments(restored: Buffer): Buffer {
  if (restoredNotes(restored).length === 0) return restored;
  const raw = withUnixLineEnds(restored);
  const body = bodyOffset(raw);
  const delimiter = raw.subarray(body - 1, raw.indexOf('\n', body));
  const end = raw.indexOf(delimiter, body);
  return end < 0 ? raw : Buffer.concat([raw.subarray(0, end), delimiter, Buffer.from('--\n')]);
}
