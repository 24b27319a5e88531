import { findPage, MANY_MATCHES } from '../../src/archive/search/search.ts';
import { readQueueOverview } from '../../src/archive/search/queue-overview.ts';
import { LIST_PAGES } from '../../src/http/pages/render-list.ts';
import { BLOCK_SIZE } from '../../src/store/search/blocks.ts';
import { openArchive } from '../support/archive.ts';
import { mail } from '../support/mail.ts';

const DAY_MS = 86_400_000;
const START = Date.UTC(2020, 0, 1);
/** In the order of storing, each with its first day. Their dates overlap, and the newest are not stored last. */
const RUNS = [
  { list: 'dev', block: 0, day: 100 },
  { list: 'ops', block: 3, day: 400 },
  { list: 'dev', block: 9, day: 0 },
  { list: 'dev', block: 40, day: 120 },
];
const PER_RUN = 360;
const MAILS = RUNS.flatMap(({ list, day }, run) =>
  Array.from({ length: PER_RUN }, (_, at) => ({
    list,
    run,
    // Many mails share a date, and one of each run is far out of order.
    date: START + (at === 7 ? 170 : day + Math.floor(at / 6)) * DAY_MS,
    word: at % 20 === 0 ? 'rare' : 'usual',
    id: 0,
  })),
);

let archive;
beforeAll(async () => {
  archive = await openArchive();
  const { store } = archive;
  const raws = MAILS.map(({ date, word }, at) =>
    mail({ id: `${at}@example.org`, date: new Date(date).toUTCString(), body: `every ${word}\n` }),
  );
  for (const [run, { list, block }] of RUNS.entries()) {
    // Each run lies across the end of a block.
    await store.write((db) => store.continueSerial(db, 'raw_mails', (block + 1) * BLOCK_SIZE - 100));
    await archive.add(raws.slice(run * PER_RUN, (run + 1) * PER_RUN), list);
  }
  for (const { id, message_id } of await store.read.selectFrom('messages').selectAll().execute())
    MAILS[parseInt(message_id)].id = id;
});
afterAll(() => archive.close());

const CASES: [string, (mail: (typeof MAILS)[number]) => boolean][] = [
  ['', () => true],
  ['every', () => true],
  ['usu*', ({ word }) => word === 'usual'],
  ['rare', ({ word }) => word === 'rare'],
  ['every -rare', ({ word }) => word === 'usual'],
  ['-rare', ({ word }) => word === 'usual'],
  ['list:dev', ({ list }) => list === 'dev'],
  ['every list:dev', ({ list }) => list === 'dev'],
  ['rare list:ops', ({ word, list }) => word === 'rare' && list === 'ops'],
  ['rare OR list:dev', ({ word, list }) => word === 'rare' || list === 'dev'],
  ['every d:2020-03..', ({ date }) => date >= Date.UTC(2020, 2)],
  ['every d:..2020-01', ({ date }) => date < Date.UTC(2020, 1)],
  ['every d:2022..', () => false],
];

test.each(CASES)('"%s" is counted, and paged by date in both directions', async (q, matches) => {
  const newest = MAILS.filter(matches).sort((a, b) => b.date - a.date || b.id - a.id);
  for (const order of ['date', 'oldest'] as const) {
    const expected = (order === 'date' ? newest : newest.toReversed()).map(({ id }) => id);
    const options = { q, order, limit: 250 };
    const pages = [await findPage(archive.store, options)];
    for (let cursor; (cursor = pages.at(-1)?.next);)
      pages.push(await findPage(archive.store, { ...options, cursor, roughTotal: true }));
    expect(pages.flatMap(({ ids }) => ids)).toEqual(expected);
    expect(pages[0].total).toBe(expected.length);
    if (pages.length === 1) continue;
    const last = pages[pages.length - 1];
    expect(last.total).toBe(Math.min(expected.length, MANY_MATCHES + 1));
    const before = await findPage(archive.store, { ...options, cursor: last.previous ?? '' });
    expect(before.ids).toEqual(pages.at(-2)?.ids);
  }
});

test('a cursor that names an id beyond the archive is cut to the last mail', async () => {
  const options = { q: 'every', limit: 5 };
  const { next } = await findPage(archive.store, options);
  const fields = Buffer.from(next ?? '', 'base64url')
    .toString()
    .split(',');
  fields[3] = String(1000 * BLOCK_SIZE);
  const cursor = Buffer.from(fields.join()).toString('base64url');
  expect(await findPage(archive.store, { ...options, cursor })).toEqual(
    await findPage(archive.store, { ...options, cursor: next ?? '' }),
  );
});

test('a page gives a small total exactly, and a large one on request', async () => {
  const render = (q, countsAll = false) =>
    LIST_PAGES.searchPage(archive.store, { list: 'all', q, order: 'date', cursor: undefined, countsAll });
  expect(await render('rare')).toContain('<h1>72 mails</h1>');
  expect(await render('every')).toMatch(/<h1>Over 1,000 mails<\/h1>.*count=all/s);
  expect(await render('every', true)).toMatch(/<h1>1,440 mails<\/h1>.*rel="next" href="[^"]*count=all/s);
});

test("a queue's silence is counted from its list's latest mail, wherever that is stored", async () => {
  const silentBefore = async (list) =>
    (await readQueueOverview(archive.store, { q: '', list, parts: [], limit: 1 })).silentBefore;
  expect(await silentBefore('dev')).toBe(START + (179 - 30) * DAY_MS);
  // At six mails a day, 200 take longer than a month.
  expect(await silentBefore(undefined)).toBe(START + (459 - Math.floor(200 / 6)) * DAY_MS);
});
