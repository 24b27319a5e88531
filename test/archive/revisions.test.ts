import { inAnyOrder, supersededOf } from '../assemble/arrivals.ts';
import { BOB, DAY, change, note, patch, reply, series } from '../assemble/traffic.ts';
import { patchBody } from '../support/mail.ts';

const TITLE = 'port: widen the counter of dropped packets';
const first = patch('v1', `[PATCH] ${TITLE}`, { topic: 'port' });
const next = (subject, fields = {}) => patch('v2', subject, { topic: 'port', at: DAY, ...fields });

async function expectLinked(mails) {
  const outcome = await inAnyOrder(mails);
  expect(outcome.v2.series.previous).toBe('v1');
  expect(supersededOf(outcome)).toEqual(['v1']);
}

async function expectApart(mails) {
  const outcome = await inAnyOrder(mails);
  expect(Object.values<any>(outcome).flatMap((each) => each.series?.previous ?? [])).toEqual([]);
  expect(supersededOf(outcome)).toEqual([]);
}

test('v1, v2 and v3 in separate threads form a chain, and only the last is new', async () => {
  const outcome = await inAnyOrder([
    ...series('a', ['x', 'y']),
    ...series('b', ['x', 'y', 'z'], { tag: 'PATCH v2', at: DAY }),
    ...series('c', ['x'], { tag: 'PATCH v3', at: 2 * DAY }),
  ]);
  expect(['a1', 'b1', 'c1'].map((id) => outcome[id].series.previous)).toEqual([null, 'a0', 'b0']);
  expect(supersededOf(outcome)).toEqual(['a0', 'a1', 'a2', 'b0', 'b1', 'b2', 'b3']);
  expect(outcome.c1.state).toBe('new');
});

describe('a patch is linked', () => {
  test.each([
    ['by author and title', next(`[PATCH v2] ${TITLE}`, { topic: 'rewritten', path: 'src/port.c' })],
    ['over a missing version', next(`[PATCH v3] ${TITLE}`)],
    ['when resent', next(`[PATCH RESEND] ${TITLE}`)],
    ['from a new address', next(`[PATCH v2] ${TITLE}`, { from: 'Ada Lovelace <al@new.example.org>' })],
    ['when someone takes it over', next(`[PATCH v2] ${TITLE}`, { from: BOB })],
    ['by its change under a new title', next('[PATCH v2] Avoid an overflow')],
    ['when someone takes it over under a new title', next('[PATCH v2] Avoid an overflow', { from: BOB })],
    [
      'when a reply moves the fix to another file',
      next('[PATCH v2] queue: count dropped frames', { topic: 'queue', under: 'v1' }),
    ],
  ])('%s', (_, second) => expectLinked([first, second]));

  test('when rewritten weeks later in the very same files', () => {
    const body = (topic) => patchBody(change(topic, 'src/port.c') + change(topic, 'src/port.h'));
    return expectLinked([
      note('v1', `[PATCH] ${TITLE}`, { body: body('one') }),
      note('v2', '[PATCH v2] port: let dropped packets wrap', { body: body('another'), at: 20 * DAY }),
    ]);
  });

  test('when it moves from one partly seen series to another', () =>
    expectLinked([
      patch('v1', `[PATCH v6 40/80] ${TITLE}`, { topic: 'port' }),
      next(`[PATCH v2 3/9] ${TITLE}`, { topic: 'rewritten', path: 'src/port.c' }),
    ]));

  test('by the reply chain, though title and change are new', () =>
    expectLinked([
      first,
      reply('r', 'v1'),
      next('[PATCH v2] Avoid an overflow', { topic: 'rewritten', path: 'src/port.c', under: 'r' }),
    ]));

  test.each([
    ['b4', (topic) => `${patchBody(change(topic))}\n---\nchange-id: 20200302-ports-0123456789ab\n`],
    ['Gerrit', (topic) => patchBody(change(topic)).replace('Signed', 'Change-Id: I0123abcd\nSigned')],
  ])('by the change id of %s alone', (_, body) =>
    expectLinked([
      note('v1', '[PATCH] One thing', { body: body('one') }),
      note('v2', '[PATCH v2] Another matter', { body: body('another'), at: DAY, from: BOB }),
    ]),
  );

  test('when sent in reply from a slow clock', () =>
    expectLinked([first, next(`[PATCH v2] ${TITLE}`, { under: 'v1', at: -60 })]));

  test('when an RFC becomes a patch', () =>
    expectLinked([patch('v1', `[RFC v3] ${TITLE}`, { topic: 'port' }), next(`[PATCH] ${TITLE}`)]));
});

describe('patches stay apart', () => {
  const typo = patch('v1', '[PATCH] fix typo', { path: 'README' });

  test.each([
    ["two authors' typos", '[PATCH] fix typo', { from: BOB, path: 'README' }],
    ["another author's v2 of a typo", '[PATCH v2] fix typo', { from: BOB, path: 'README' }],
    [
      "another author's v2 of the same typo",
      '[PATCH v2] fix typo',
      { from: BOB, path: 'README', topic: 'v1' },
    ],
    ["one author's typos in two files", '[PATCH] fix typo', { path: 'NEWS' }],
    ["one author's two typos in one file", '[PATCH] fix typo', { path: 'README' }],
  ])('%s', (_, subject, fields) => expectApart([typo, patch('v2', subject, { at: DAY, ...fields })]));

  test('the same fix from two people', () =>
    expectApart([first, next('[PATCH] Avoid an overflow', { from: BOB })]));

  test('parts of one sending that are numbered as versions', () =>
    expectApart([
      first,
      next('[PATCH v2] port: check the flags', { topic: 'flags', path: 'src/port.c', under: 'v1', at: 0.1 }),
    ]));

  test('further work in the files of an RFC', () =>
    expectApart([
      ...series('a', ['x', 'y'], { tag: 'RFC' }),
      note('n', '[PATCH] Check flags', { body: patchBody(change('x') + change('v') + change('w')), at: DAY }),
    ]));

  test('a stock title in a new series months later', () =>
    expectApart([
      ...series('a', ['x', 'y', 'z']),
      note('b0', '[PATCH v2 0/2] Spring updates', { at: 200 * DAY }),
      ...[
        ['b1', '1/2] x: widen the counter'],
        ['b2', '2/2] x: check flags'],
      ].map(([id, rest]) => patch(id, `[PATCH v2 ${rest}`, { path: 'src/x.c', under: 'b0', at: 200 * DAY })),
    ]));

  test('a backport', () => expectApart([first, next(`[PATCH 4.19] ${TITLE}`)]));

  test('the same title years later', () =>
    expectApart([first, next(`[PATCH v2] ${TITLE}`, { at: 900 * DAY })]));

  test('unrelated work sent in reply', () =>
    expectApart([first, next('[PATCH v2] Document flags', { topic: 'docs', under: 'v1' })]));
});

test('one patch sent again in a new thread supersedes only itself', async () => {
  const outcome = await inAnyOrder([
    ...series('a', ['x', 'y', 'z']),
    patch('n', '[PATCH v2] y: widen the counter', { topic: 'y', at: DAY }),
  ]);
  expect(outcome.n.series.previous).toBe('a0');
  expect(supersededOf(outcome)).toEqual(['a2']);
});

test("a series that takes in one patch of another author's series supersedes only that patch", async () => {
  const sent = { from: BOB, at: DAY };
  const outcome = await inAnyOrder([
    note('a0', '[PATCH 0/3] Rework the ports'),
    patch('a1', `[PATCH 1/3] ${TITLE}`, { topic: 'port', under: 'a0' }),
    patch('a2', '[PATCH 2/3] Check flags', { under: 'a0' }),
    patch('a3', '[PATCH 3/3] Drop a lock', { under: 'a0' }),
    note('b0', '[PATCH v7 0/2] Add a queue', sent),
    patch('b1', `[PATCH v7 1/2] ${TITLE}`, { ...sent, topic: 'port', under: 'b0' }),
    patch('b2', '[PATCH v7 2/2] Queue frames', { ...sent, under: 'b0' }),
  ]);
  expect(supersededOf(outcome)).toEqual(['a1']);
});

test('a partly seen batch supersedes only the patches that it repeats', async () => {
  const batch = (name, topics, at) =>
    topics.map((topic, index) =>
      patch(name + topic, `[PATCH 4.19 ${index + 5}/60] ${topic}: widen the counter`, { topic, at }),
    );
  const outcome = await inAnyOrder([...batch('a', ['x', 'y', 'z'], 0), ...batch('b', ['x', 'y'], 9 * DAY)]);
  expect(supersededOf(outcome)).toEqual(['ax', 'ay']);
});

test('a new version of a patch that never arrived supersedes none of its siblings', async () => {
  const outcome = await inAnyOrder([
    ...series('a', ['x', 'y']).slice(0, 2),
    patch('n', '[PATCH v2 2/2] y: widen the counter', { topic: 'y', under: 'a0', at: DAY }),
  ]);
  expect(supersededOf(outcome)).toEqual([]);
});

test("a v2 with a sure v1 leaves its author's other patch to the same file alone", async () => {
  const other = patch('o', '[PATCH] port: widen the counter of sent packets', { path: 'src/port.c', at: 5 });
  await expectLinked([first, other, next(`[PATCH v2] ${TITLE}`)]);
});

test('a hundred versions with one title form one chain', async () => {
  const versions = Array.from({ length: 100 }, (_, at) =>
    patch(`v${at + 1}`, `[PATCH v${at + 1}] ${TITLE}`, { topic: 'port', at: at * DAY }),
  );
  const outcome = await inAnyOrder(versions);
  for (let at = 2; at <= 100; at++) expect(outcome[`v${at}`].series.previous).toBe(`v${at - 1}`);
  expect(supersededOf(outcome)).toHaveLength(99);
});
