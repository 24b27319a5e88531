import fc from 'fast-check';
import { searchDiscussions } from '../../src/archive/search/discussions.ts';
import { search } from '../../src/archive/search/search.ts';
import { removeMail } from '../../src/archive/admin/remove.ts';
import { emptyArchive, useArchive } from '../support/archive.ts';
import { diff, mail, patchBody, series } from '../support/mail.ts';

const archive = useArchive();
const GRACE = 'Grace Hopper <grace@example.org>';

const post = (name, subject, body = 'Text.\n', more = {}) =>
  mail({ id: `${name}@example.org`, subject, body, ...more });
const reply = (name, parent, body, more = {}) =>
  post(name, 'Re: it', body, { parents: [`${parent}@example.org`], from: GRACE, ...more });
const ask = (q, options = {}) => searchDiscussions(archive.store, { q, limit: 10, ...options });
const namesOf = ({ items }) => items.map(({ messageId }) => messageId.replace('@example.org', ''));
const find = async (q, options = {}) => namesOf(await ask(q, options));
const dated = (minute) => ({ date: new Date(Date.UTC(2020, 2, 2, 10, minute)).toUTCString() });

async function walk(q, limit, options = {}) {
  const names = [];
  for (let cursor; ;) {
    const page = await ask(q, { limit, cursor, ...options });
    names.push(...namesOf(page));
    if (!(cursor = page.next)) return names;
  }
}

test('a query is forgiven what its writer does not remember', async () => {
  await archive.add([
    post(
      'leak',
      '[PATCH] lane-stress: fix memory leak',
      patchBody(diff('lane.c', 'a;', 'free_port_table(t);')),
    ),
    post('error', 'A failing test', 'lane_open03.c:95: TFAIL: Likely overrun detected\n'),
    post('link', 'Build fails', 'ld: cannot find -lfabric\n'),
    post('plus', 'Headers break C++ programs'),
    post('old', 'Hang since 5.4.21'),
    post('new', 'Hang since 5.4.22'),
    post('mount', 'Mounting fails with EINVAL'),
  ]);
  for (const [q, name] of [
    ['memory leaks in lane-stress', 'leak'],
    ['why was the memory leaking yesterday', 'leak'],
    ['port_table', 'leak'],
    ['free port table', 'leak'],
    ['lane_open03.c:98: TFAIL: Likely overrun detected', 'error'],
    ['lane_open', 'error'],
    ['cannot find -lfabric', 'link'],
    ['hang 5.4.21', 'old'],
    ['mount failed: EINVAL', 'mount'],
  ])
    expect([q, (await find(q))[0]]).toEqual([q, name]);
  expect(await find('C++')).toEqual(['plus']);
  expect((await ask('mount failed: EINVAL')).hints).toEqual([]);
});

test('length, quoting, robots and backports do not win', async () => {
  const noise = Array.from({ length: 900 }, (_, at) => `entry number${at} queue stall`).join('\n');
  const message = 'The queue stalls.\n\nSigned-off-by: Ada Lovelace <ada@example.org>\n---\n';
  await archive.add([
    post('wanted', '[PATCH] queue: fix stall', message + diff()),
    post(
      'backport',
      '[PATCH 4.19] queue: fix stall',
      `[ Upstream commit ${'a1'.repeat(20)} ]\n${message}${diff()}`,
    ),
    post('robot', 'queue: fix stall', message, { from: 'Build Bot <bot@example.org>' }),
    post('long', 'A log', noise),
    post('quoting', 'Something else', `${'> queue stall\n'.repeat(50)}Agreed.\n`),
  ]);
  const found = await find('queue stall');
  expect([found[0], found.at(-1), found.length]).toEqual(['wanted', 'quoting', 5]);
});

test('a row is a thread with the other revisions of its series', async () => {
  const remark = reply('remark', 'port-1', 'This overruns the table.\n', {
    date: '1 Mar 2020 12:00:00 +0000',
  });
  await archive.add([...series('port'), remark, ...series('port', { version: 2 }), ...series('lane')]);
  expect(await find('rework driver')).toHaveLength(2);
  expect((await ask('overrun')).items).toMatchObject([
    {
      messageId: 'remark@example.org',
      snippet: { text: 'This overruns the table.', highlights: [{ start: 5, end: 13 }] },
      title: 'port: rework the driver',
      mails: 7,
      series: 2,
      people: 2,
      named: [{ name: 'Ada Lovelace' }, { name: 'Grace Hopper' }],
      lastActivity: '2020-03-02T10:00:02.000Z',
      outcome: { messageId: 'port-v2-0@example.org', version: 2, state: 'new' },
    },
  ]);

  await removeMail(
    archive.store,
    ['remark', 'port-v2-0', 'port-v2-1', 'port-v2-2'].map((name) => `${name}@example.org`),
  );
  expect(await find('overrun')).toEqual([]);
  expect((await ask('file:port-1.c')).items).toMatchObject([
    { mails: 3, people: 1, outcome: { version: 1 } },
  ]);
});

test('a large series that takes in one patch is other work', async () => {
  const alone = post('alone', '[PATCH] port: rework part 1 of the driver', patchBody(diff('src/port-1.c')), {
    date: '20 Feb 2020 10:00:00 +0000',
  });
  await archive.add([alone, ...series('port', { count: 6 })]);
  expect(await archive.find('state:superseded')).toEqual(['alone@example.org']);
  expect(await find('')).toHaveLength(2);
});

test('field terms and phrases are strict, and may hold for another mail than the words', async () => {
  await archive.add([
    post('a', '[PATCH] port: lock it', patchBody(diff('src/port.c'))),
    reply('a-reply', 'a', 'That can deadlock.\n'),
    post('b', 'A deadlock after free', 'Use it.\n', { date: '2 Mar 2021 10:00:00 +0000' }),
    post('c', 'Use after free'),
  ]);
  await archive.add([post('elsewhere', 'A deadlock')], 'other');
  for (const [q, names] of Object.entries({
    'deadlock file:port.c': ['a'],
    'deadlocks from:grace': ['a-reply'],
    'deadlock d:2021': ['b'],
    'deadlock list:other': ['elsewhere'],
    'deadlock "use after free"': ['c'],
    'free NOT deadlock': ['c'],
    'lock NOT deadlock': [],
    'deadlock from:nobody': [],
    'deadlock list:unknown': [],
    '<a-reply@example.org>': ['a-reply'],
  }))
    expect([q, await find(q)]).toEqual([q, names]);
  expect(await find('deadlock', { list: 'other' })).toEqual(['elsewhere']);
});

test('among equal words, their order and then the date decide', async () => {
  await archive.add([
    post('new', 'Hugepages', 'Text.\n', dated(9)),
    post('old', 'Hugepages', 'Text.\n', dated(1)),
    post('copied', 'Help', 'It says no space left on device.\n'),
    post('scattered', 'Help', 'The device left, and says no space on it.\n'),
  ]);
  expect(await find('hugepages')).toEqual(['new', 'old']);
  expect(await find('No space left on device')).toEqual(['copied', 'scattered']);
});

test('hints name the cause and offer the query that was meant', async () => {
  await archive.add([post('a', 'A deadlock in the scheduler', 'It hangs.\n', { from: GRACE })]);
  const offered = async (q) => (await ask(q)).hints.map(({ query }) => query);
  expect(await offered('dedlock in schedluer')).toEqual(['deadlock in scheduler']);
  expect(await offered('deadlock "always hangs"')).toEqual(['deadlock always hangs']);
  expect(await offered('deadlock from:hopp')).toEqual(['deadlock from:hopp*']);
  expect(await offered('deadlock after:2021 before:2019')).toEqual(['deadlock before:2021 after:2019']);
  const { hints } = await search(archive.store, { q: 'person:grace@exa', limit: 1 });
  expect(hints).toMatchObject([{ query: 'involves:grace@exa*' }]);
  expect(await archive.find('involves:grace@exa*')).toEqual(['a@example.org']);
});

test('pages hold each discussion once, also past the postings that the first one reads', async () => {
  const threads = Array.from({ length: 350 }, (_, at) => [
    post(`t${at}`, `Port ${at % 3 ? 'lane' : 'queue'}`, 'port '.repeat(at % 5), dated(at)),
    reply(`r${at}`, `t${at}`, 'The port again.\n', dated(at % 2 ? at : 1000 - at)),
  ]);
  await archive.add(threads.flat());
  for (const q of ['port', 'port queue', 'port d:2020', 'port NOT is:patch', '', 'is:other']) {
    const names = await walk(q, 60);
    expect([q, names.length, new Set(names.map((name) => name.slice(1))).size]).toEqual([q, 350, 350]);
  }
  expect(await find('', { limit: 3 })).toEqual(['r0', 'r2', 'r4']);

  await archive.add([post('swap', 'It comes agian')]);
  expect((await ask('agian')).hints).toMatchObject([{ query: 'again' }]);

  const first = await ask('port', { limit: 100 });
  const second = await find('port', { limit: 100, cursor: first.next });
  await archive.add([post('late', 'Port port')]);
  expect(await find('port', { limit: 100, cursor: first.next })).toEqual(second);
});

test('the order of arrival does not change the discussions', async () => {
  const mails = [
    ...series('port'),
    ...series('port', { version: 2 }),
    ...series('port', { version: 3 }),
    post('question', 'Why?'),
    reply('answer', 'question', 'Because.\n', dated(5)),
    reply('thanks', 'answer', 'Thanks.\n', dated(9)),
  ];
  await archive.add(mails);
  const { items } = await ask('');
  expect(items.map((item) => item.mails)).toEqual([9, 3]);
  for (const order of fc.sample(fc.shuffledSubarray(mails, { minLength: mails.length }), {
    seed: 3,
    numRuns: 4,
  })) {
    await emptyArchive(archive.store);
    for (const each of order) await archive.add([each], 'dev', true);
    expect((await ask('')).items).toEqual(items);
  }
});
