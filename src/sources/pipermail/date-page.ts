// Reads a volume's date.html, which has the numbers that its text file lacks.
import { isUtf8 } from 'node:buffer';
import { Parser } from 'htmlparser2';
import { decode } from 'libmime/lib/charset';
import { charsetOfIndex } from './charset.ts';

export const DATE_PAGE = 'date.html';
/** A mail takes some 200 bytes, so a volume of 100,000 fits. */
export const MAX_DATE_PAGE_BYTES = 32 * 1024 * 1024;
const MAIL_LINK = /^(?:\.\/)?(\d{6,9})\.html$/;

export interface Entry {
  number: number;
  subject: string;
  author: string;
}

/** Returns the entries by number, which is the order in which their mails were added to the volume. */
export function readDatePage(page: Buffer): Entry[] {
  const entries = new Map<number, Entry>();
  let entry: Entry | undefined;
  let field: 'subject' | 'author' | undefined;
  const charset = charsetOfIndex(page);
  const isPlain = isUtf8(page) && !charset.startsWith('iso-2022');
  new Parser({
    onopentag(name, { href = '' }) {
      const number = Number(MAIL_LINK.exec(href)?.[1] ?? NaN);
      if (name === 'li') entry = undefined;
      if (name === 'i') field = 'author';
      if (name !== 'a' || Number.isNaN(number)) return;
      [entry, field] = [{ number, subject: '', author: '' }, 'subject'];
      entries.set(number, entry);
    },
    ontext(text) {
      if (entry && field) entry[field] += text;
    },
    onclosetag(name) {
      if (name === 'a' || name === 'i') field = undefined;
      if (name === 'i') entry = undefined;
    },
  }).end(isPlain ? page.toString() : decode(page, /^(?:us-ascii|)$/.test(charset) ? 'latin1' : charset));
  return [...entries.values()].sort((a, b) => a.number - b.number);
}
