// The rules are tested in test/assemble/strangers.test.ts. These cases follow them to what users get.
import { buffer } from 'node:stream/consumers';
import fc from 'fast-check';
import { chooseCopy, listCopies } from '../../src/archive/admin/copies.ts';
import { reindex } from '../../src/archive/admin/reindex.ts';
import { finishThreads } from '../../src/archive/index/catch-up.ts';
import { extract } from '../../src/archive/parse/extract.ts';
import { FROM_SETTINGS } from '../../src/archive/people/aliases.ts';
import { updateAliases } from '../../src/archive/repositories/mailmap.ts';
import { requireMail } from '../../src/archive/read/mail.ts';
import { loadSeriesMails, seriesMbox } from '../../src/archive/read/series-mbox.ts';
import { readSeries } from '../../src/archive/read/series-record.ts';
import { parseMailmap } from '../../src/mail/mailmap.ts';
import { ADA, BOB, CAROL, DAY, change, note, patch, reply, series } from '../assemble/traffic.ts';
import { useArchive } from '../support/archive.ts';
import { patchBody } from '../support/mail.ts';

const archive = useArchive();
const EVE = 'Eve <eve@example.org>';
const posted = series('s', ['a', 'b', 'c']);
const rowOf = (id) => requireMail(archive.store.read, `${id}@example.org`);
const seriesOf = async (id) => readSeries(archive.store.read, await rowOf(id));
const recordOf = async (id) =>
  (await archive.records()).find(({ messageId }) => messageId === `${id}@example.org`);

async function am(options?) {
  const db = archive.store.read;
  return String(await buffer(seriesMbox(db, await loadSeriesMails(db, await rowOf('s0')), options)));
}

test("a trailer in another's name is left out and not counted, as is one that matches only by name", async () => {
  await archive.add([
    ...posted,
    reply('e', 's1', `Reviewed-by: ${BOB}`, { from: EVE }),
    reply('c', 's2', `Acked-by: ${CAROL}`, { from: 'Carol Shaw <carol@home.example.org>' }),
  ]);
  expect((await am()).match(/^(?:Reviewed|Acked)-by/gm)).toBeNull();
  expect((await am({ allTags: true })).match(/^(?:Reviewed|Acked)-by/gm)).toEqual(['Reviewed-by']);
  expect(await seriesOf('s0')).toMatchObject({
    tally: { reviewed: 0, acked: 0 },
    warnings: [{ code: 'review-by-other' }, { code: 'review-by-name' }],
  });
  expect(await archive.find('reviewed-by:bob')).toEqual([]);
});

test("arbitrary mail from a stranger's address changes no patch, and adds no tag without a warning", async () => {
  await archive.add([...posted, reply('r', 's0', `Reviewed-by: ${BOB}`, { at: 2 * DAY })]);
  const before = await am();
  const lines = [
    `From: ${ADA}`,
    '',
    `Acked-by: ${CAROL}`,
    `Tested-by: ${BOB}`,
    patchBody(change('b')),
    '-- >8 --',
  ];
  const stranger = fc.record({
    name: fc.oneof(
      fc.constantFrom('Ada Lovelace', 'Carol Shaw', 'ada@example.org', 'Ada via Dev'),
      fc.string(),
    ),
    tag: fc.constantFrom(
      '[PATCH v2 2/3]',
      '[PATCH 2/3]',
      'Re: [PATCH 2/3]',
      'Re: [PATCH 0/3]',
      '[PATCH v2 0/3]',
    ),
    under: fc.subarray(['s0', 's2', 'r']),
    at: fc.integer({ min: -DAY, max: 3 * DAY }),
    body: fc.array(fc.constantFrom(...lines)).map((chosen) => chosen.join('\n')),
  });
  for (const [at, { name, tag, ...fields }] of fc.sample(stranger, { seed: 11, numRuns: 40 }).entries()) {
    const from = `"${name.replace(/["\\]/g, '\\$&')}" <eve@example.org>`;
    await archive.add([
      note(`e${at}`, `${tag} b: widen the counter`, { from, headers: { 'Reply-To': ADA }, ...fields }),
    ]);
    const warned = (await seriesOf('s0')).warnings.map(({ message }) => message).join();
    const unwarned = (await am()).split('\n').filter((line) => !line || !warned.includes(`"${line}"`));
    expect(unwarned.join('\n')).toBe(before);
  }
});

test('aliases apply to stored mail, and stop applying when they are taken back', async () => {
  const from = 'Ada <ada@work.example.org>';
  await archive.add([
    ...posted,
    patch('n', '[PATCH v2 2/3] b: widen the counter', { from, topic: 'b', at: DAY, under: 's2' }),
    reply('r', 's1', `Reviewed-by: ${BOB}`, { from: 'bk@home.example.org' }),
  ]);
  const withMailmap = async (text) => {
    await updateAliases(archive.store, FROM_SETTINGS, parseMailmap(text));
    await finishThreads(archive.store);
    const { replaced, tally } = await seriesOf('s0');
    return [replaced.length, tally.reviewed];
  };
  expect(await withMailmap(`${ADA} <Ada@work.example.org>\r\n${BOB} B <bk@home.example.org> # home`)).toEqual(
    [1, 1],
  );
  expect(await withMailmap(`${ADA} A <ada@work.example.org>\n${CAROL} C <ada@work.example.org>`)).toEqual([
    0, 0,
  ]);
});

test("a mail from the future is sorted by its server's date, or as undated", async () => {
  const date = '1 Jan 9998 00:00:00 +0000';
  const headers = { Received: 'from a by mx.example.org;\n 1 Mar 2020 00:00:00 +0000' };
  await archive.add([note('now', 'Hi'), note('a', 'Hi', { date }), note('b', 'Hi', { date, headers })]);
  expect(await archive.find('hi')).toEqual(['now', 'b', 'a'].map((id) => `${id}@example.org`));
  expect(await recordOf('a')).toMatchObject({
    date: '9998-01-01T00:00:00.000Z',
    warnings: [{ code: 'future-date' }],
  });
});

test('the operator chooses the copy that is shown, and a reindex keeps it', async () => {
  await archive.add([
    patch('s2', '[PATCH 2/3] b: widen the counter', { from: EVE, topic: 'evil' }),
    ...posted,
  ]);
  expect((await seriesOf('s0')).missing).toEqual([2]);
  const copies = await listCopies(archive.store, extract, 's2@example.org');
  expect(copies).toMatchObject([{ shown: true }, { sameContent: false, from: { email: 'ada@example.org' } }]);
  await expect(chooseCopy(archive.store, extract, 's2@example.org', 99)).rejects.toThrow('has no copy 99');

  await chooseCopy(archive.store, extract, 's2@example.org', copies[1].copy);
  expect((await seriesOf('s0')).complete).toBe(true);
  await reindex(archive.store, extract);
  expect(await am()).toContain('+long new_b;');
  expect(await archive.find('added:new_evil')).toEqual([]);
});

test('a huge total and a flood of trailers give small records', async () => {
  const acks = Array.from({ length: 2000 }, (_, at) => `Acked-by: P <p${at}@example.org>`).join('\n');
  await archive.add([patch('p', '[PATCH 1/9999] One'), reply('e', 'p', acks)], 'dev', true);
  const { missing, missingCount } = await seriesOf('p');
  expect([missing.length, missingCount]).toEqual([200, 9998]);
  expect((await archive.events()).filter(({ type }) => type === 'review.added')).toHaveLength(20);
  expect((await recordOf('e')).warnings).toMatchObject([{ code: 'too-many-reviews' }]);
});
