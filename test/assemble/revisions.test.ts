import { patchBody } from '../support/mail.ts';
import { assembled, replacedOf, revisersOf } from './outcome.ts';
import { BOB, DAY, change, note, patch, reply, series } from './traffic.ts';

const TITLE = 'port: widen the counter of dropped packets';
const first = patch('v1', `[PATCH] ${TITLE}`, { topic: 'port' });
const next = (subject, fields = {}) => patch('v2', subject, { topic: 'port', at: DAY, ...fields });

async function expectLinked(evidence, mails) {
  const outcome = await assembled(mails);
  expect(outcome.v2.revises).toEqual({ v1: { evidence, patches: null } });
  expect(revisersOf(outcome)).toEqual(['v2']);
}

async function expectApart(mails) {
  const outcome = await assembled(mails);
  expect([revisersOf(outcome), replacedOf(outcome)]).toEqual([[], []]);
}

describe('a patch is linked', () => {
  test.each([
    ['by author and title', 'title', next(`[PATCH v2] ${TITLE}`, { topic: 'rewritten', path: 'src/port.c' })],
    ['over a missing version', 'title', next(`[PATCH v3] ${TITLE}`)],
    ['years later', 'title', next(`[PATCH v2] ${TITLE}`, { at: 900 * DAY })],
    ['when resent', 'title', next(`[PATCH RESEND] ${TITLE}`)],
    [
      'from a new address',
      'title',
      next(`[PATCH v2] ${TITLE}`, { from: 'Ada Lovelace <al@new.example.org>' }),
    ],
    ['when someone takes it over', 'title', next(`[PATCH v2] ${TITLE}`, { from: BOB })],
    ['by its change under a new title', 'similarity', next('[PATCH v2] Avoid an overflow')],
    [
      'when someone takes it over under a new title',
      'circumstance',
      next('[PATCH v2] Avoid an overflow', { from: BOB }),
    ],
    [
      'when a reply moves the fix to another file',
      'circumstance',
      next('[PATCH v2] queue: count dropped frames', { topic: 'queue', under: 'v1' }),
    ],
  ])('%s', (_, evidence, second) => expectLinked(evidence, [first, second]));

  test('when rewritten weeks later in the very same files', () => {
    const body = (topic) => patchBody(change(topic, 'src/port.c') + change(topic, 'src/port.h'));
    return expectLinked('circumstance', [
      note('v1', `[PATCH] ${TITLE}`, { body: body('one') }),
      note('v2', '[PATCH v2] port: let dropped packets wrap', { body: body('another'), at: 20 * DAY }),
    ]);
  });

  test('when it moves from one partly seen series to another', () =>
    expectLinked('title', [
      patch('v1', `[PATCH v6 40/80] ${TITLE}`, { topic: 'port' }),
      next(`[PATCH v2 3/9] ${TITLE}`, { topic: 'rewritten', path: 'src/port.c' }),
    ]));

  test('by the reply chain, though title and change are new', () =>
    expectLinked('reply', [
      first,
      reply('r', 'v1'),
      next('[PATCH v2] Avoid an overflow', { topic: 'rewritten', path: 'src/port.c', under: 'r' }),
    ]));

  test.each([
    ['b4', (topic) => `${patchBody(change(topic))}\n---\nchange-id: 20200302-ports-0123456789ab\n`],
    ['Gerrit', (topic) => patchBody(change(topic)).replace('Signed', 'Change-Id: I0123abcd\nSigned')],
  ])('by the change id of %s alone', (_, body) =>
    expectLinked('change-id', [
      note('v1', '[PATCH] One thing', { body: body('one') }),
      note('v2', '[PATCH v2] Another matter', { body: body('another'), at: DAY }),
    ]),
  );

  test('when sent in reply from a slow clock', () =>
    expectLinked('title', [first, next(`[PATCH v2] ${TITLE}`, { under: 'v1', at: -60 })]));

  test('when an RFC becomes a patch', () =>
    expectLinked('title', [patch('v1', `[RFC v3] ${TITLE}`, { topic: 'port' }), next(`[PATCH] ${TITLE}`)]));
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

  test('the same title on another change years later', () =>
    expectApart([first, next(`[PATCH] ${TITLE}`, { topic: 'other', path: 'src/port.c', at: 900 * DAY })]));

  test('unrelated work sent in reply', () =>
    expectApart([first, next('[PATCH v2] Document flags', { topic: 'docs', under: 'v1' })]));
});

test('one patch sent again in a new thread supersedes only itself', async () => {
  const outcome = await assembled([
    ...series('a', ['x', 'y', 'z']),
    patch('n', '[PATCH v2] y: widen the counter', { topic: 'y', at: DAY }),
  ]);
  expect(outcome.n.revises).toEqual({ a0: { evidence: 'title', patches: ['a2'] } });
});

test("a series that takes in one patch of another author's series supersedes only that patch", async () => {
  const sent = { from: BOB, at: DAY };
  const outcome = await assembled([
    note('a0', '[PATCH 0/3] Rework the ports'),
    patch('a1', `[PATCH 1/3] ${TITLE}`, { topic: 'port', under: 'a0' }),
    patch('a2', '[PATCH 2/3] Check flags', { under: 'a0' }),
    patch('a3', '[PATCH 3/3] Drop a lock', { under: 'a0' }),
    note('b0', '[PATCH v7 0/2] Add a queue', sent),
    patch('b1', `[PATCH v7 1/2] ${TITLE}`, { ...sent, topic: 'port', under: 'b0' }),
    patch('b2', '[PATCH v7 2/2] Queue frames', { ...sent, under: 'b0' }),
  ]);
  expect(outcome.b0.revises).toEqual({ a0: { evidence: 'title', patches: ['a1'] } });
});

test('a partly seen batch supersedes only the patches that it repeats', async () => {
  const batch = (name, topics, at) =>
    topics.map((topic, index) =>
      patch(name + topic, `[PATCH 4.19 ${index + 5}/60] ${topic}: widen the counter`, { topic, at }),
    );
  const outcome = await assembled([...batch('a', ['x', 'y', 'z'], 0), ...batch('b', ['x', 'y'], 9 * DAY)]);
  expect(outcome.bx.revises).toEqual({ ax: { evidence: 'title', patches: ['ax', 'ay'] } });
});
