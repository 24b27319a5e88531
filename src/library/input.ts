import { Readable } from 'node:stream';
import { isUint8Array } from 'node:util/types';
import { asError } from 'catch-unknown';
import { describeOversize, MAX_MAIL_BYTES, UnreadableMail } from '../mail/limits.ts';
import { analyse, type Analysis } from '../patch/analyse.ts';
import { readMailFile } from '../sources/files/mail-file.ts';
import type { IncomingMail, SkippedInput } from '../sources/incoming.ts';

/** The content of a file that `patchtrail parse` reads. A string stands for its UTF-8 bytes. */
export type MailInput = Uint8Array | string;

export function isMailInput(value: unknown): value is MailInput {
  return typeof value === 'string' || isUint8Array(value);
}

/** Splits an input into mails, as the commands split a file. `name` stands for it in messages. */
export async function* splitInput(
  input: MailInput,
  name: string,
): AsyncGenerator<IncomingMail | SkippedInput> {
  if (!isMailInput(input)) {
    const type = Object.prototype.toString.call(input).slice('[object '.length, -1);
    throw new TypeError(`expected a Uint8Array or a string, got ${type}`);
  }
  const bytes =
    typeof input === 'string'
      ? Buffer.from(input)
      : Buffer.from(input.buffer, input.byteOffset, input.length);
  try {
    yield* readMailFile(Readable.from(bytes), name);
  } catch (error) {
    yield { origin: name, skipped: asError(error).message };
  }
}

/** Every failure becomes an `UnreadableMail` that says which mail it was. */
export async function analyseIncoming(incoming: IncomingMail | SkippedInput): Promise<Analysis> {
  const unreadable = (reason: string, options?: ErrorOptions) =>
    new UnreadableMail(`cannot read ${incoming.origin}: ${reason}`, options);
  if ('skipped' in incoming) throw unreadable(incoming.skipped);
  if (incoming.size > MAX_MAIL_BYTES) throw unreadable(describeOversize(incoming.size));
  return analyse(incoming.raw).catch((cause: unknown) => {
    throw unreadable(asError(cause).message, { cause });
  });
}
