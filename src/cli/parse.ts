import { asError } from 'catch-unknown';
import { describeOversize, MAX_MAIL_BYTES } from '../mail/limits.ts';
import { analyse } from '../patch/analyse.ts';
import { toRecord } from '../patch/record.ts';
import { Inputs } from '../sources/files/inputs.ts';
import { printJson, warn } from './terminal.ts';

export default async function parse(paths: string[]): Promise<void> {
  let printed = 0;
  for await (const found of await Inputs.find(paths)) {
    if ('skipped' in found) {
      warn(`skipped ${found.origin}: ${found.skipped}`);
      if (found.failed) process.exitCode = 1;
      continue;
    }
    try {
      if (found.size > MAX_MAIL_BYTES) throw new Error(describeOversize(found.size));
      await printJson(toRecord(await analyse(found.raw)));
      printed++;
    } catch (error) {
      warn(`cannot read ${found.origin}: ${asError(error).message}`);
    }
  }
  if (printed === 0) process.exitCode = 1;
}
