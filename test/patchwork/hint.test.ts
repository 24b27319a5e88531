import { reindex } from '../../src/archive/admin/reindex.ts';
import { extract } from '../../src/archive/parse/extract.ts';
import { series } from '../support/mail.ts';
import { useServedArchive } from '../support/served-archive.ts';

const site = useServedArchive();
const mails = series('port');
const hinted = Buffer.concat([Buffer.from('X-Patchwork-Hint: ignore\n'), mails[1]]);

test.each([
  ['first', [[hinted], mails]],
  ['last', [mails, [hinted]]],
  ['in the same batch', [[hinted, ...mails]]],
])('a copy that asks to be ignored hides no patch when it comes %s', async (_, batches) => {
  for (const batch of batches) await site.add(batch, 'dev', true);
  const patch = await site.patch('port-1@example.org');
  expect(patch).toMatchObject({ state: 'new' });
  expect(await site.json('/api/events/?category=series-completed')).toHaveLength(1);
  await reindex(site.store, extract);
  expect(await site.patch('port-1@example.org')).toEqual(patch);
});

test('a revision that asks to be ignored leaves the earlier one in the queue', async () => {
  await site.add(mails);
  await site.add(series('port', { version: 2, headers: { 'X-Patchwork-Hint': 'ignore' } }));
  expect((await site.find('is:open')).sort()).toEqual([0, 1, 2].map((at) => `port-${at}@example.org`));
});

test('a resent patch that asks to be ignored replaces nothing', async () => {
  const [, , resent] = series('port', { version: 2, headers: { 'X-Patchwork-Hint': 'ignore' } });
  await site.add([...mails, Buffer.from(String(resent).replaceAll('port-v2-0@', 'port-2@'))]);
  expect((await site.find('is:open')).sort()).toEqual([0, 1, 2].map((at) => `port-${at}@example.org`));
});
