import { asError } from 'catch-unknown';
import { analyseIncoming } from '../library/input.ts';
import { toRecord } from '../patch/record.ts';
import { Inputs } from '../sources/files/inputs.ts';
import { printJson, warn } from '../terminal/terminal.ts';

export default async function parse(paths: string[]): Promise<void> {
  let printed = 0;
  for await (const incoming of await Inputs.find(paths)) {
    if ('skipped' in incoming) {
      warn(`skipped ${incoming.origin}: ${incoming.skipped}`);
      if (incoming.failed) process.exitCode = 1;
      continue;
    }
    try {
      await printJson(toRecord(await analyseIncoming(incoming), Date.now()));
      printed++;
    } catch (error) {
      warn(asError(error).message);
    }
  }
  if (printed === 0) process.exitCode = 1;
}
