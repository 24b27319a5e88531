// HyperKitty, Mailman 3's archive, exports each "word@word" of a mail's body as "word(a)word".
import { hash } from 'node:crypto';
import type { Header } from './header.ts';
import type { Part } from './parts.ts';
import { wordForAt } from './pipermail.ts';

/** In "if(a)return" the brackets are code. */
const AT = String.raw`\(a\)(?<=\w...)(?<!\b(?:if|while)...)`;
const REWRITTEN = new RegExp(String.raw`${AT}(?=\w)`, 'g');
const REWRITTEN_ADDRESS = new RegExp(String.raw`${AT}(?=[\w-]{1,63}\.[\w.-]{0,200}[A-Za-z]{2})`);
const DIFF_LINE = /^[ +-]/;
const BASE32 = 'ABCDEFGHIJKLMNOPQRSTUVWXYZ234567';

/** What stands for a mail in HyperKitty's links: base32 of the SHA-1 of its Message-ID. */
export function hyperKittyHash(messageId: string): string {
  const digits = BigInt(`0x${hash('sha1', messageId)}`)
    .toString(32)
    .padStart(32, '0');
  return digits.replace(/./g, (digit) => BASE32.charAt(parseInt(digit, 32)));
}

/** For a text that is known to name a person, such as a trailer's value. */
export function withAtSign(person: string): string {
  return person.replace(REWRITTEN_ADDRESS, '@');
}

/** An export has no mark, but it keeps no Received field and leaves no address as it was. */
function isExported(text: string, header: Header): boolean {
  if (/\w@\w/.test(text)) return false;
  // The file that a patch changes may spell an address so itself. git writes no multipart around such a patch.
  const isMultipart = /^multipart\//i.test(header.value('content-type'));
  // Pipermail too drops Received and every "@", but leaves an "(a)" that the sender typed.
  if (!isMultipart && wordForAt(header.value('from')) !== null) return false;
  return text
    .split('\n')
    .some((line) => (isMultipart || !DIFF_LINE.test(line)) && REWRITTEN_ADDRESS.test(line));
}

/** Gives the parts of an exported mail with the body as it was sent, and those of any other mail as they are. */
export function withBodyAsSent(parts: Part[], header: Header): Part[] {
  const [body] = parts;
  if (header.lastReceived || body?.type !== 'text/plain' || !body.bytes.includes('(a)')) return parts;
  const text = body.bytes.toString('latin1');
  if (!isExported(text, header)) return parts;
  return parts.with(0, { ...body, bytes: Buffer.from(text.replace(REWRITTEN, '@'), 'latin1') });
}
