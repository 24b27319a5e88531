export const MAX_MAIL_BYTES = 50 * 1024 * 1024;
export const MAX_HEADER_BYTES = 1024 * 1024;
export const MAX_MIME_DEPTH = 20;
export const MAX_MIME_PARTS = 1000;
/** Each line costs memory, however short it is. A diff of this many lines is near the limit on size anyway. */
export const MAX_LINES = 1_500_000;
/** What all the compressed files in one mail may grow to. */
export const MAX_UNPACKED_BYTES = 8 * 1024 * 1024;

/** A mail cannot be parsed. The message gives a reason that its sender or the operator can understand. */
export class UnreadableMail extends Error {}

/** Refuses texts that have too many lines in all, before anything splits them. */
export function checkLineCount(texts: Buffer[]): void {
  if (texts.reduce((sum, { length }) => sum + length, 0) <= MAX_LINES) return;
  let lines = 0;
  for (const text of texts) {
    for (let at = -1; (at = text.indexOf(0x0a, at + 1)) >= 0;) {
      if (++lines > MAX_LINES)
        throw new UnreadableMail(`the mail has more lines than the limit of ${MAX_LINES}`);
    }
  }
}

/** Returns the message for a mail that is over the size limit. */
export function describeOversize(size: number): string {
  return `the mail has ${size} bytes, over the limit of ${MAX_MAIL_BYTES / 1024 / 1024} MB`;
}
