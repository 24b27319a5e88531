import { readRemarksOnLines } from '../../src/archive/read/line-remarks.ts';
import { requireMail } from '../../src/archive/read/mail.ts';
import { useArchive } from '../support/archive.ts';
import { reviewedSeries } from '../support/reviewed.ts';

const archive = useArchive();

test('a line has the remarks on itself, and on the line that it replaced', async () => {
  await archive.add(reviewedSeries('port'));
  const db = archive.store.read;
  const read = async (id, path, line) => {
    const row = await requireMail(db, `port-${id}@example.org`);
    return (await readRemarksOnLines(db, row, { path, first: line, last: line })).items.map(
      ({ text }) => text,
    );
  };
  expect(await read('v1-2', 'src/port-2.c', 2)).toEqual(['Why signed?']);
  expect(await read('v2-1', 'src/port-1.c', 2)).toEqual(['Name it <b>better</b>.']);
  expect(await read('v2-1', 'src/port-1.c', 3)).toEqual([]);
  await expect(read('v2-1', 'other.c', 1)).rejects.toThrow('does not change the file "other.c"');
});
