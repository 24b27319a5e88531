import { BOB, note, patch, reply } from '../test/assemble/traffic.ts';
import { mbox } from '../test/support/mail.ts';
import { printTable, run, scratchFile, scratchFolder, secondsOf } from './support/measure.mjs';

const SIZES = [1250, 5000, 20_000];

const replyTo = (parentOf) => (at) => reply(`m${at}`, `m${parentOf(at)}`, `Acked-by: ${BOB}`, { at });
const SHAPES = {
  'one flat thread': replyTo(() => 0),
  'one chain': replyTo((at) => at - 1),
  'patches in one chain': (at) => patch(`m${at}`, `[PATCH] change ${at}`, { at, under: `m${at - 1}` }),
  'one title, unthreaded': (at) => patch(`m${at}`, '[PATCH] fix a typo', { at }),
};

export default async function threadBenchmark() {
  const rows = [['Seconds to import', ...SIZES.map((size) => `${size} mails`)]];
  for (const [shape, mailAt] of Object.entries(SHAPES)) {
    const row = [shape];
    for (const size of SIZES) {
      const mails = Array.from({ length: size }, (_, at) => (at === 0 ? note('m0', 'Ports') : mailAt(at)));
      const file = scratchFile(mbox(mails));
      row.push(
        await secondsOf(() => run({ PATCHTRAIL_DATA: scratchFolder() }, 'import', '--list', 'l', file)),
      );
    }
    rows.push(row);
  }
  printTable(rows);
}
