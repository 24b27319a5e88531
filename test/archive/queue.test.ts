import { reindex } from '../../src/archive/admin/reindex.ts';
import { extract } from '../../src/archive/parse/extract.ts';
import { search } from '../../src/archive/search/search.ts';
import { addCheck } from '../../src/archive/tracking/checks.ts';
import { triage } from '../../src/archive/tracking/triage.ts';
import { readQueue } from '../../src/archive/search/queue.ts';
import { shortId, shuffles } from '../assemble/outcome.ts';
import { ADA, BOB, CAROL, DAY, HOUR, change, note, patch, reply, series } from '../assemble/traffic.ts';
import { openArchive, useArchive } from '../support/archive.ts';
import { patchBody } from '../support/mail.ts';

const archive = useArchive();
const REVIEWED = `Reviewed-by: ${BOB}`;
const queueOf = async ({ store }, q = '') => (await readQueue(store, { q, limit: 100 })).items;
const turns = async (opened = archive) =>
  Object.fromEntries(
    (await queueOf(opened)).map(({ key, waiting }) => [
      shortId(key),
      `${waiting.on} ${shortId(waiting.source)}`,
    ]),
  );
const find = async (q) => (await archive.find(q)).map(shortId).sort();
const set = (id, state) =>
  triage(archive.store, [{ messageId: `${id}@example.org`, wholeSeries: false }], {
    state,
    note: null,
    by: 'max',
  });
const fromAda = (at) => ({ from: ADA, at });

/** Each case is a series NAME0 to NAME2, its replies as [under, text, fields], and whom it waits on because of which mail. */
const CASES = {
  fresh: [[], 'review 2'],
  remark: [[['1', 'Why?']], 'author r0'],
  answered: [
    [
      ['1', 'Why?'],
      ['r0', 'Because.', fromAda(2 * HOUR)],
    ],
    'review r1',
  ],
  promised: [
    [
      ['1', 'Why?'],
      ['r0', 'I will send a v2.', fromAda(2 * HOUR)],
    ],
    'author r1',
  ],
  stillowed: [
    [
      ['1', 'Please ignore this one.', fromAda(HOUR)],
      ['r0', 'Sorry for the noise.', fromAda(2 * HOUR)],
    ],
    'author r0',
  ],
  released: [
    [
      ['1', 'I will send a v2.', fromAda(HOUR)],
      ['0', REVIEWED, { at: DAY }],
    ],
    'maintainer r1',
  ],
  conceded: [
    [
      ['1', 'This leaks.'],
      ['r0', 'You are right.', fromAda(2 * HOUR)],
    ],
    'author r1',
  ],
  fromhome: [
    [
      ['1', 'Why?'],
      ['r0', 'Because.', { from: ADA.replace('@', '@home.'), at: 2 * HOUR }],
    ],
    'author r0',
  ],
  seconded: [
    [
      ['1', 'This leaks.'],
      ['r0', '+1', { from: CAROL, at: DAY }],
    ],
    'author r1',
  ],
  secondedapproval: [
    [
      ['0', REVIEWED],
      ['r0', '+1', { from: CAROL, at: DAY }],
    ],
    'maintainer r0',
  ],
  pinged: [
    [
      ['1', 'Why?'],
      ['r0', 'Ping?', fromAda(DAY)],
    ],
    'author r0',
  ],
  bot: [[['1', 'It warns.', { from: 'Test Robot <lkp@example.org>' }]], 'review 2'],
  half: [[['1', REVIEWED]], 'review 2'],
  whole: [[['0', REVIEWED]], 'maintainer r0'],
  own: [[['0', `Reviewed-by: ${ADA}`, fromAda(HOUR)]], 'review r0'],
  mixed: [
    [
      ['1', 'Why?'],
      ['2', REVIEWED, { at: DAY }],
    ],
    'author r0',
  ],
  cleared: [
    [
      ['1', 'Why?'],
      ['0', REVIEWED, { at: DAY }],
    ],
    'maintainer r1',
  ],
  doubted: [
    [
      ['0', REVIEWED],
      ['1', 'Why?', { from: CAROL, at: DAY }],
    ],
    'author r1',
  ],
  nacked: [
    [
      ['1', `Nacked-by: ${BOB}`],
      ['r0', 'Because.', fromAda(DAY)],
    ],
    'author r0',
  ],
  forged: [[['0', REVIEWED, { from: CAROL }]], 'review 2'],
} as any;
const traffic = Object.entries<any>(CASES).flatMap(([name, [replies]]) => [
  ...series(name, [`${name}a`, `${name}b`], { title: name }),
  ...replies.map(([under, text, fields], at) => reply(`${name}r${at}`, name + under, text, fields)),
]);

test('each series waits on the right party, in any order of arrival and after a reindex', async () => {
  const expected = Object.entries<any>(CASES).map(([name, [, turn]]) => [
    `${name}0`,
    turn.replace(' ', ` ${name}`),
  ]);
  await archive.add(traffic);
  expect(await turns()).toEqual(Object.fromEntries(expected));
  const queue = await queueOf(archive);
  await reindex(archive.store, extract);
  expect(await queueOf(archive)).toEqual(queue);

  const other = await openArchive();
  const [shuffled] = shuffles(traffic, 1);
  for (let at = 0; at < shuffled.length; at += 5) await other.add(shuffled.slice(at, at + 5));
  expect(await queueOf(other).finally(() => other.close())).toEqual(queue);
});

test('facts give the turn to the author, and each change of turn is an event', async () => {
  const [cover, first, second] = series('s', ['a', 'b']);
  await archive.add([cover, first]);
  expect((await queueOf(archive))[0].waiting.reason).toBe('parts of the series are missing');
  await archive.add([second], 'dev', true);
  await archive.add([reply('r', 's0', REVIEWED)], 'dev', true);
  const target = { messageId: 's1@example.org', wholeSeries: false };
  await addCheck(archive.store, target, { context: 'build', state: 'fail' }, 'ci');
  await addCheck(archive.store, target, { context: 'build', state: 'success' }, 'ci');
  await archive.add([reply('q', 'r', 'Why?', { from: CAROL, at: DAY })], 'dev', true);
  await set('s1', 'changes-requested');
  const events = (await archive.events()).filter(({ type }) => type === 'series.turn_changed');
  expect(events.map(({ data }) => data.waiting.on)).toEqual(['maintainer', 'author', 'maintainer', 'author']);
  expect((await queueOf(archive))[0]).toMatchObject({
    waiting: { reason: 'changes were requested' },
    lastActivity: '2020-03-03T00:00:00.000Z',
  });
});

test('what the author says of a closed patch leaves the turn alone', async () => {
  await archive.add([...series('s', ['a', 'b']), reply('r', 's1', 'Merged, thanks.', fromAda(HOUR))]);
  await set('s1', 'accepted');
  expect(await turns()).toEqual({ s0: 'review s2' });
});

test('replaced patches are listed by date, whichever arrived first', async () => {
  const version = (number) =>
    patch(`v${number}`, `[PATCH v${number} 2/2] b: widen the counter`, {
      topic: 'b',
      under: 's2',
      at: number * DAY,
    });
  await archive.add([version(3), version(2), ...series('s', ['a', 'b'])]);
  const [{ replaced }] = await queueOf(archive);
  expect(replaced.map(({ messageId }) => shortId(messageId))).toEqual(['s2', 'v2']);
});

test('a review that a patch carries from an earlier version counts', async () => {
  await archive.add([
    note('p', '[PATCH v2] One', { body: patchBody(change('a')).replace('---\n', `${REVIEWED}\n---\n`) }),
  ]);
  expect(await turns()).toEqual({ p: 'maintainer p' });
});

test('the queue pages from the longest wait, and counts each party', async () => {
  await archive.add([
    patch('a', '[PATCH] A', { at: 3 }),
    patch('b', '[PATCH] B'),
    patch('c', '[PATCH] C'),
    reply('r', 'b'),
  ]);
  const first = await readQueue(archive.store, { q: '', limit: 2 });
  const second = await readQueue(archive.store, { q: '', limit: 2, after: first.next });
  expect([...first.items, ...second.items].map(({ key }) => shortId(key))).toEqual(['c', 'a', 'b']);
  expect([first.counts, second.next]).toEqual([{ review: 2, author: 1, maintainer: 0 }, null]);
  const oldest = await search(archive.store, { q: 'is:patch', order: 'oldest', limit: 2 });
  const rest = await search(archive.store, { q: 'is:patch', order: 'oldest', limit: 2, cursor: oldest.next });
  expect([...oldest.items, ...rest.items].map(({ messageId }) => shortId(messageId))).toEqual([
    'b',
    'c',
    'a',
  ]);
});

test('is:series judges the series and is:patch the patch, also where one mail stands for both', async () => {
  const pull =
    'The following changes are available in the Git repository at:\n\n  git://git.example.org/dev.git next\n';
  await archive.add([
    ...series('s', ['a', 'b']),
    ...series('t', ['c', 'd'], { title: 'Other', from: CAROL }).slice(1),
    note('lone', '[PATCH 0/5] Patches that went elsewhere', { from: BOB }),
    note('pull', '[GIT PULL] Next', { body: pull }),
    reply('r', 's0', REVIEWED, { at: 400 * DAY }),
  ]);
  await set('t1', 'accepted');
  const expected = {
    'is:patch is:open': ['s1', 's2', 't2'],
    'is:series is:open': ['s0', 't1'],
    'is:pull is:open': ['pull'],
    'is:open is:series -is:unreviewed': ['s0'],
    'is:series state:accepted': [],
    'is:series file:src/d.c': ['t1'],
    'waiting:maintainer': ['s0', 's1', 's2'],
    'is:series -waiting:maintainer': ['lone', 't1'],
    'is:series active:2021..': ['s0'],
  };
  for (const [q, ids] of Object.entries(expected)) expect([q, await find(q)]).toEqual([q, ids]);
  expect((await queueOf(archive, 'file:src/b.c')).map(({ key }) => shortId(key))).toEqual(['s0']);
});

test.each(['deferred', 'rfc', 'awaiting-upstream', 'rejected'])(
  'a cover follows its patches out of the queue as %s',
  async (state) => {
    await archive.add(series('s', ['a', 'b']));
    await set('s1', state);
    expect(await find(`state:${state}`)).toEqual(['s1']);
    await set('s2', state);
    expect([await find(`state:${state}`), await turns()]).toEqual([['s0', 's1', 's2'], {}]);
  },
);
