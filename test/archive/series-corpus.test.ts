import { createReadStream, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { splitMbox } from '../../src/sources/files/mbox.ts';
import { idsBy } from '../assemble/outcome.ts';
import { inAnyOrder } from '../support/arrivals.ts';

const folder = join(process.env.PATCHTRAIL_SHARED ?? '../shared', 'corpus/patchwork/series');
const sorted = (groups) => groups.map((ids) => ids.toSorted().join(' ')).sort();

if (existsSync(folder)) {
  const expected = JSON.parse(readFileSync(join(folder, 'expected.json'), 'utf8'));

  test.each(Object.keys(expected))('%s groups as expected in any order', async (name) => {
    const mails = [];
    for await (const { raw } of splitMbox(createReadStream(join(folder, name)), name)) mails.push(raw);
    const groups = idsBy(await inAnyOrder(mails), ({ kind, series }) => kind === 'patch' && series.key);
    expect(sorted(Object.values(groups))).toEqual(sorted(expected[name]));
  });
} else {
  process.stderr.write(`Skipping the series corpus: ${folder} is absent. Set PATCHTRAIL_SHARED.\n`);
  test.todo('the series corpus groups as expected');
}
