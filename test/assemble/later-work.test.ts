// Revisions that share no title, and mails that repeat a patch without revising it.
import { patchBody } from '../support/mail.ts';
import { assembled, factsOf, replacedOf, revisersOf } from './outcome.ts';
import { ADA, BOB, CAROL, DAY, change, note, patch, reply, series } from './traffic.ts';

const TITLE = 'port: widen the counter of dropped packets';
const changes = (topics, path = 'src/port.c') => topics.map((topic) => change(topic, path)).join('');
const first = note('v1', `[PATCH] ${TITLE}`, { body: patchBody(changes(['a', 'b', 'c'])) });

function later(line, diff, { from = ADA, subject = '[PATCH] Avoid an overflow', ...fields }: any = {}) {
  const body = patchBody(diff, from).replace('Signed', `${line}\nSigned`);
  return note('n', subject, { from, body, at: 900 * DAY, ...fields });
}

const revisedBy = async (mail, others = [first]) => (await assembled([...others, mail])).n.revises;

test("an author's same change is a revision under any title, years later", async () => {
  expect(await revisedBy(later('', changes(['a', 'b', 'c'])))).toEqual({
    v1: { evidence: 'similarity', patches: null },
  });
});

test.each([
  [
    'a backport to two branches',
    later('', changes(['a', 'b', 'c']), { subject: `[PATCH 5.10/5.15] ${TITLE}` }),
  ],
  [
    'a backport that names only its commit',
    note('n', `[PATCH] ${TITLE}`, {
      at: DAY,
      body: `commit ${'1a'.repeat(20)} upstream.\n\n${patchBody(changes(['a', 'b', 'c']))}`,
    }),
  ],
  ['a revert', later('', changes(['a', 'b', 'c']), { subject: `[PATCH] Revert "${TITLE}"` })],
])('%s is no revision', async (_, mail) => expect(await revisedBy(mail)).toEqual({}));

test('the same small fix months later, under nearly the same title, is new work', async () => {
  const fix = (id, place, at) => patch(id, `[PATCH] port: check for NULL in ${place}`, { topic: 'port', at });
  expect(await revisedBy(fix('n', 'close', 150 * DAY), [fix('v1', 'open', 0)])).toEqual({});
});

test('a retitled patch that moves into a larger series supersedes only itself', async () => {
  const batch = (name, title, topics, at) => [
    note(`${name}0`, `[PATCH 0/${topics.length}] ${title}`, { at }),
    ...topics.map((topic, index) =>
      note(`${name}${index + 1}`, `[PATCH ${index + 1}/${topics.length}] ${title} ${name}${index}`, {
        at,
        under: `${name}0`,
        body: patchBody(changes([`${topic}1`, `${topic}2`], `src/${topic}.c`)),
      }),
    ),
  ];
  const outcome = await assembled([
    ...batch('a', 'Tidy', ['x', 'y'], 0),
    ...batch('b', 'Grow', ['u', 'v', 'y'], DAY),
  ]);
  expect(outcome.b0.revises).toEqual({ a0: { evidence: 'similarity', patches: ['a2'] } });
});

test('two new tests that share boilerplate and a Makefile stay apart', async () => {
  const adding = (name) =>
    changes(['a', 'b', 'c', 'd', 'e', 'f', 'g', 'h', 'i', name], `t/${name}.c`) + change('m', 't/Makefile');
  const one = note('v1', '[PATCH] Add a test for open', { body: patchBody(adding('open')) });
  expect(
    await revisedBy(later('', adding('close'), { subject: '[PATCH] Add a test for close' }), [one]),
  ).toEqual({});
});

describe.each([
  `Original-patch-by: ${ADA}`,
  `Based-on-patch-by: ${ADA}`,
  'Link: https://lore.example.org/dev/v1%40example.org/T/#u',
  'Supersedes: <v1@example.org>',
])('from someone else, %s', (line) => {
  const takeover = (topics) => later(line, changes(topics), { from: BOB, at: 200 * DAY });

  test('takes over a similar change', async () => {
    expect(await revisedBy(takeover(['a', 'b', 'c', 'z']))).toEqual({
      v1: { evidence: 'named', patches: null },
    });
  });

  test('links no other change', async () => {
    expect(await revisedBy(takeover(['x', 'y', 'z']))).toEqual({});
  });
});

test.each([
  ['a0', null],
  ['a2', ['a2']],
])("an author's Supersedes of %s needs no similar line", async (id, patches) => {
  const mail = later(`Supersedes: <${id}@example.org>`, change('other'));
  expect(await revisedBy(mail, series('a', ['x', 'y']))).toEqual({ a0: { evidence: 'named', patches } });
});

test.each([
  [1, []],
  [2, ['a1']],
  [3, ['a1', 'a2']],
  [4, null],
])('the first %i mails of a v2 supersede %j', async (count, patches) => {
  const v2 = series('b', ['x', 'y', 'w'], { tag: 'PATCH v2', at: DAY }).slice(0, count);
  expect((await assembled([...series('a', ['x', 'y', 'z']), ...v2])).b0.revises.a0.patches).toEqual(patches);
});

test('patches that agree on a higher version outvote a reused cover', async () => {
  const [cover] = series('a', ['x', 'y'], { tag: 'PATCH v1' });
  const patches = series('a', ['x', 'y'], { tag: 'PATCH v2' }).slice(1);
  expect((await assembled([cover, ...patches])).a1.series).toMatchObject({ key: 'a0', version: 2 });
});

describe("a stranger's copy supersedes nothing", () => {
  const copy = (subject, fields) =>
    later('', changes(['a', 'b', 'c']), { from: 'Ada Lovelace <eve@example.org>', subject, ...fields });

  test.each([
    ['in a reply', copy(`Re: [PATCH v2] ${TITLE}`, { under: 'v1', at: DAY })],
    ['when backdated', copy(`[PATCH v2] ${TITLE}`, { under: 'v1', at: -DAY })],
  ])('%s', async (_, mail) => expect(await revisedBy(mail)).toEqual({}));
});

describe('a notice', () => {
  const repeating = (subject, opening, from = ADA) =>
    note('n', subject, { from, at: DAY, under: 's2', body: `${opening}\n\n${patchBody(change('b'))}` });

  test.each([
    ['+ b-widen-the-counter.patch added to -mm tree', ''],
    ['Patch "b: widen the counter" has been added to the 6.1-stable tree', ''],
    ['FAILED: patch "[PATCH] b: widen the counter" failed to apply to 5.4-stable tree', ''],
    ['Applied "b: widen the counter" to the ports tree', ''],
    ['[tip: core] b: widen the counter', 'The following commit has been merged into the core branch of tip:'],
    ['Re: [PATCH 2/2] b: widen the counter', 'Thanks, applied as below.'],
  ])('such as %s changes nothing, and passes a review on', async (subject, opening) => {
    const notice = repeating(subject, opening);
    const review = reply('r', 'n', `Acked-by: ${CAROL}`, { from: CAROL, at: 2 * DAY });
    const outcome = await assembled([...series('s', ['a', 'b']), notice, review]);
    expect((await factsOf([notice]))[0].seriesPart.isNotice).toBe(true);
    expect([revisersOf(outcome), replacedOf(outcome), outcome.s2.reviews.length]).toEqual([[], [], 1]);
  });

  test.each([
    ['[PATCH] Say that a .patch added to the tree is lost', 'The patch titled "b" broke this.'],
    [
      'Re: FAILED: patch "[PATCH] b: widen the counter" failed to apply to 5.4-stable tree',
      'Here is a backport.',
    ],
    ['Re: [PATCH 2/2] b: widen the counter', 'Applied, but it needs this fix on top.'],
  ])('is not %s', async (subject, opening) => {
    expect((await factsOf([repeating(subject, opening)]))[0].seriesPart.isNotice).toBeUndefined();
  });

  test('is not revised by a later patch', async () => {
    const notice = repeating('+ b-widen-the-counter.patch added to -mm tree', '');
    const again = patch('v2', '[PATCH v2] b: widen the counter', { topic: 'b', at: 2 * DAY });
    expect(revisersOf(await assembled([notice, again]))).toEqual([]);
  });
});
