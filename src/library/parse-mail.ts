import { UnreadableMail } from '../mail/limits.ts';
import { toRecord, type MailRecord } from '../patch/record.ts';
import { analyseIncoming, splitInput, type MailInput } from './input.ts';

/**
 * Gives the record that `patchtrail parse` prints for one mail.
 *
 * @throws {UnreadableMail} When the input is not exactly one mail, or is over a limit.
 */
export async function parseMail(input: MailInput): Promise<MailRecord> {
  let record: MailRecord | undefined;
  for await (const incoming of splitInput(input, 'the input')) {
    if (record && 'raw' in incoming) throw new UnreadableMail('expected one mail, got an mbox of several');
    record = toRecord(await analyseIncoming(incoming), Date.now());
  }
  if (!record) throw new UnreadableMail('expected one mail, got none');
  return record;
}
