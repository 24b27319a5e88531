// Apple Mail keeps each mail in a file: its length on the first line, the mail, and a property list.
import { incomingMail, type IncomingMail, type SkippedInput } from '../incoming.ts';

export const EMLX_LENGTH = /^\d{1,10} *\r?\n/;

/** `rest` is all that follows the first line. */
export function* readEmlx(length: number, rest: IncomingMail): Generator<IncomingMail | SkippedInput> {
  const { raw, size, origin } = rest;
  if (size < length)
    return yield {
      origin,
      skipped: `expected ${length} bytes of mail in an emlx file, got ${size}`,
      failed: true,
    };
  yield raw.length < size ? rest : incomingMail(raw.subarray(0, length), length, origin);
  if (origin.endsWith('.partial.emlx'))
    yield {
      origin,
      skipped: 'its attachments, which Apple Mail keeps elsewhere; export the mailbox to get them',
    };
}
