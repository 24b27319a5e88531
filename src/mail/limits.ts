export const MAX_MAIL_BYTES = 50 * 1024 * 1024;
export const MAX_HEADER_BYTES = 1024 * 1024;
export const MAX_MIME_DEPTH = 20;
export const MAX_MIME_PARTS = 1000;

/** A mail cannot be parsed. The message gives a reason that its sender or the operator can understand. */
export class UnreadableMail extends Error {}

/** Returns the message for a mail that is over the size limit. */
export function describeOversize(size: number): string {
  return `the mail has ${size} bytes, over the limit of ${MAX_MAIL_BYTES / 1024 / 1024} MB`;
}
