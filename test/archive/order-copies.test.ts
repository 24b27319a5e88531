import { inBatchesOf } from '../support/arrivals.ts';
import { BOB, change, patch, reply } from '../assemble/traffic.ts';
import { openArchive } from '../support/archive.ts';
import { patchBody } from '../support/mail.ts';

const original = patch('p', '[PATCH] Widen the counter', { topic: 'port' });
const impostor = patch('p', '[PATCH] Widen the counter', { topic: 'backdoor', at: -5 });
const review = reply('r', 'p', `Reviewed-by: ${BOB}`);

let archive;
beforeEach(async () => (archive = await openArchive()));
afterEach(() => archive.close());

async function shown() {
  const records = await archive.records();
  expect(records).toHaveLength(2);
  return records.find(({ messageId }) => messageId === 'p@example.org');
}

describe.each([1, 2, 3])('two mails with one Message-ID, in batches of %i', (size) => {
  test.each([
    ['the review last', [original, impostor, review], 'src/port.c'],
    ['the review between', [original, review, impostor], 'src/port.c'],
    ['the review first', [review, original, impostor], 'src/port.c'],
    ['the other way round', [impostor, review, original], 'src/backdoor.c'],
  ])('the first received is shown and flagged: %s', async (_, mails, path) => {
    for (const batch of inBatchesOf(size, mails)) await archive.add(batch);
    expect(await shown()).toMatchObject({
      patch: { files: [{ path }] },
      conflicts: 1,
      state: 'new',
      reviews: [{ source: 'r@example.org' }],
    });
  });
});

const relayed = patch('p', '[users] [PATCH] Widen the counter', {
  headers: { Received: 'from relay.example.org', 'List-Id': '<users.example.org>' },
  body: `${patchBody(change('port'))}${'_'.repeat(47)}\nusers mailing list\nusers@example.org\nhttps://example.org/mailman/listinfo/users\n`,
});
const withCrlf = Buffer.from(original.toString().replaceAll('\n', '\r\n'));

test.each([
  ['list tag, footer and transport headers', [original, relayed]],
  ['the same, relayed copy first', [relayed, original]],
  ['line ends', [original, withCrlf]],
])('copies that differ only in %s are one mail on both lists', async (_, [one, other]) => {
  await archive.add([one, review], 'dev');
  await archive.add([other], 'users');
  expect(await shown()).toMatchObject({ conflicts: 0, lists: ['dev', 'users'] });
});
