import { diff, mail, patchBody } from '../support/mail.ts';
import { ADA, reply, reviewedSeries, revision } from '../support/reviewed.ts';
import { useSite } from '../support/site.ts';

const LINES = ['int first;', 'int second;', 'int third;'];
const site = useSite(() => [
  ...reviewedSeries('port'),
  reply('cover', ['port-v1-0'], '> The driver is slow.\n\nHow slow?\n'),
  reply('bot', ['port-v1-0', 'port-v1-1'], '> +int n;\nwarning: unused\n', 'Build Bot <bot@example.org>'),
  reply('note', ['port-v1-0', 'port-v1-1'], '> +int n;\nI should rename this.\n', ADA),
  reply(
    'namesake',
    ['port-v1-0', 'port-v1-2', 'port-sign'],
    '> should say why.\nNo.\n',
    'Ada Lovelace <eve@example.org>',
  ),
  ...revision('port', 3, ['int num_ports;', 'unsigned links;']),

  ...revision('split', 1, LINES),
  reply('on-third', ['split-v1-0', 'split-v1-3'], '> +int third;\nWhy?\n'),
  ...revision('split', 2, LINES.slice(0, 2)),
  mail({
    id: 'alone@example.org',
    subject: '[PATCH v3] split: rework part 3',
    date: '3 Jan 2020 10:00:00 +0000',
    body: patchBody(diff('src/split-3.c', 'int old_split_2;', 'int third;')),
  }),

  ...revision('part', 1, LINES),
  ...revision('part', 2, [LINES[0], null, LINES[2]]),
  ...revision('land', 1, LINES),
  ...revision('land', 2, LINES.slice(0, 2)),
  ...revision('twin', 1, LINES),
  ...revision('twin', 1, LINES, { time: '15:00', tag: 'b' }),
  ...revision('inline', 1, LINES.slice(0, 1)),
  reply('doubt', ['inline-v1-0', 'inline-v1-1'], '> +int first;\nIs it used?\n'),
  mail({
    id: 'inline@example.org',
    subject: 'Re: [PATCH] rework',
    parents: ['inline-v1-0@example.org', 'inline-v1-1@example.org', 'doubt@example.org'],
    body: `> Is it used?\n\nWith this, it is.\n\n-- >8 --\nSubject: [PATCH] main: use it\n\n${patchBody(diff('main.c'))}`,
  }),
  ...revision('long', 1, LINES),
  ...Array.from({ length: 301 }, (_, at) => reply(`long${at}`, ['long-v1-0', 'long-v1-1'], `Why ${at}?\n`)),
]);
const page = async (path) => (await site.get(`/dev/${path}`)).text();
const changes = async (name) =>
  (await site.json(`/series/${name}-v2-0@example.org/diff`)).items.map(
    ({ change, reason }) => `${change} ${reason}`,
  );

test('each remark has its mark, and bots, the author and namesakes have no say', async () => {
  const { items, earlier, complete } = await site.json('/series/port-v1-2@example.org/remarks');
  expect(items).toMatchObject([
    { text: 'How slow?', mark: 'changed', on: { position: 0 } },
    {
      text: 'Name it <b>better</b>.',
      mark: 'changed',
      changedIn: { version: 2, patch: 'port-v2-1@example.org' },
    },
    { text: 'The commit message should say why.', mark: 'open', topic: 'message', path: null, replies: [] },
    {
      mark: 'changed',
      changedIn: { version: 3 },
      path: 'src/port-2.c',
      newLine: 2,
      replies: [{ text: 'It can be -1.' }],
    },
  ]);
  expect([earlier, complete]).toEqual([[], true]);
  expect((await site.json('/series/bot@example.org/remarks')).error.message).toMatch(/is in no series/);
});

test('a revision tells what it has left untouched, of all the earlier ones', async () => {
  const untouched = async (version) =>
    (await site.json(`/series/port-v${version}-0@example.org/remarks`)).earlier
      .filter((remark) => remark.untouched)
      .map(({ text, current }) => `${current} ${text.slice(0, 10)}`);
  expect(await untouched(2)).toEqual([
    'port-v2-2@example.org The commit',
    'port-v2-2@example.org Why signed',
  ]);
  expect(await untouched(3)).toEqual(['port-v3-2@example.org The commit']);
});

test('a patch that is split off keeps its remarks, and is not the newer version of its series', async () => {
  expect((await site.json('/series/split-v1-0@example.org/remarks')).items).toMatchObject([{ mark: 'open' }]);
  expect((await site.json('/series/alone@example.org/remarks')).earlier).toMatchObject([{ untouched: true }]);
  const { revisions } = await site.json('/series/split-v1-0@example.org');
  expect(revisions.map(({ latest }) => latest)).toEqual([false, true, false]);
  expect(await page('split-v1-0@example.org/series/')).toMatch(
    /newer version:<\/strong> <a href="\/dev\/split-v2-0@/,
  );
});

test('a patch that never arrived or that landed is not shown as dropped', async () => {
  expect(await changes('part')).toEqual(['unchanged null', 'unchanged null', 'dropped missing']);
  expect(await page('part-v2-0@example.org/series/')).toContain('>not arrived<');
  expect((await changes('land')).at(-1)).toBe('dropped null');
  expect(await page('land-v1-3@example.org/')).toContain('newer version');
  await site.run(['state', 'land-v1-3@example.org', 'accepted']);
  expect((await changes('land')).at(-1)).toBe('dropped landed');
  expect(await page('land-v2-0@example.org/series/')).not.toContain('>dropped<');
  expect(await page('land-v1-3@example.org/')).not.toContain('newer version');
});

test('a reply that brings a patch is an answer too', async () => {
  expect((await site.json('/messages/inline@example.org')).kind).toBe('patch');
  expect((await site.json('/series/inline-v1-0@example.org/remarks')).items).toMatchObject([
    { mark: 'answered' },
  ]);
});

test('two revisions of one day have different tabs', async () => {
  expect(await page('twin-v1-0@example.org/series/')).toMatch(
    />v1 · 2020-01-01 10:00<.*>v1 · 2020-01-01 15:00</,
  );
});

test('a discussion past the limit is cut, and the page says so', async () => {
  const { items, complete } = await site.json('/series/long-v1-0@example.org/remarks');
  expect([items.length, complete]).toEqual([300, false]);
  expect(await page('long-v1-0@example.org/series/')).toContain('too long to read in full');
});
