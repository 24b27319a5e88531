import { isAscii, isUtf8 } from 'node:buffer';
import { footerStart } from './footer.ts';

const CONTENT_FIELD = /\ncontent-(?:type|disposition|transfer-encoding)[ \t]*:.*(?:\n[ \t].*)*/gi;
/** With these, ASCII bytes stand for themselves. */
const PLAIN_FIELD =
  /^\ncontent-(?:type: text\/plain(?:;\s*charset="?(?:utf-8|us-ascii|iso-8859-1)"?)?(?:;\s*format=flowed)?|disposition: inline|transfer-encoding: [78]bit)$/i;
const UTF8_LABEL = /charset="?utf-8/i;
/** A bzip2 file, or a byte order mark. */
const PACKED_START = /^(?:BZh|\xef\xbb\xbf)/;
const UUENCODED = /^begin [0-7]{3}/m;

/**
 * The lines that `readMailTexts` would give, for the common mail whose body is nothing but text in ASCII or UTF-8.
 * It is null for any other mail. This takes a fraction of the time, since no field is parsed.
 */
export function readPlainLines(raw: Buffer): string[] | null {
  const bytes = raw.toString('latin1');
  const headerEnd = bytes.indexOf('\n\n');
  if (headerEnd < 0 || bytes[0] === '\n' || bytes.includes('\r') || bytes.includes('\0')) return null;
  const fields: string[] = `\n${bytes.slice(0, headerEnd)}`.match(CONTENT_FIELD) ?? [];
  if (!fields.every((field) => PLAIN_FIELD.test(field))) return null;

  let body = bytes.slice(headerEnd + 2);
  if (PACKED_START.test(body) || body.includes('PGP SIGNED')) return null;
  if (body.includes('(a)') && !/\w@\w/.test(body)) return null;
  if (body.includes('begin ') && UUENCODED.test(body)) return null;
  if (!isAscii(raw)) {
    const types = fields.filter((field) => /^\ncontent-type/i.test(field));
    if (!isUtf8(raw) || types.length !== 1 || !UTF8_LABEL.test(types.join())) return null;
    body = raw.toString('utf8', headerEnd + 2);
  }
  const lines = body.split('\n');
  if (lines.at(-1) === '') lines.pop();
  lines.length = footerStart(lines);
  return lines;
}
