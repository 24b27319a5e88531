// Pipermail writes its volumes in the charset of the list's language, and says which only on its index page.
import { createReadStream, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { Parser } from 'htmlparser2';
import { withLabel } from '../../mail/labelled.ts';
import type { IncomingMail } from '../incoming.ts';
import { toVolume } from './index-page.ts';

/** The page's head lies within this. */
const HEAD_BYTES = 8192;

/** Returns '' if the page declares none. The HTTP header would only give the web server's default. */
export function charsetOfIndex(page: Buffer): string {
  let charset: string | undefined;
  new Parser({
    onopentag(name, attributes) {
      if (name === 'meta')
        charset ??= attributes['charset'] ?? /charset=([^\s;]+)/i.exec(attributes['content'] ?? '')?.[1];
    },
  }).end(page.toString('latin1', 0, HEAD_BYTES));
  return charset?.trim().toLowerCase() ?? '';
}

/** The charset of a volume on disk, as in Mailman's own folder or a download of it. Otherwise ''. */
export async function charsetOfFile(path: string): Promise<string> {
  const index = join(dirname(path), 'index.html');
  if (!toVolume(basename(path), '') || !statSync(index, { throwIfNoEntry: false })?.isFile()) return '';
  return charsetOfIndex(await buffer(createReadStream(index, { end: HEAD_BYTES })));
}

export function labelled(mail: IncomingMail, charset: string): IncomingMail {
  // Of a mail over the size limit, only the header is at hand.
  const raw = mail.raw.length === mail.size ? withLabel(mail.raw, charset) : mail.raw;
  return raw === mail.raw ? mail : { ...mail, raw, size: raw.length };
}
