import { assembled } from './outcome.ts';
import { ADA, BOB, CAROL, DAY, note, patch, reply, series } from './traffic.ts';

const sent = series('s', ['a', 'b']);
const REVIEWED = `Reviewed-by: ${BOB}`;
const sources = ({ reviews }) => reviews.map(({ source }) => source);

test.each(['Reviewed-by', 'Acked-by', 'Tested-by', 'Nacked-by'])('%s attaches to its patch', async (key) => {
  const outcome = await assembled([...sent, reply('r', 's1', `${key}: ${BOB}`)]);
  expect(outcome.s1.reviews).toEqual([
    {
      key,
      name: 'Bob Kahn',
      email: 'bob@example.org',
      value: BOB,
      source: 'r',
      fromSender: true,
      senderMatch: 'address',
    },
  ]);
  expect(outcome.s2.reviews).toEqual([]);
});

test('a review deep in a discussion reaches the patch', async () => {
  const outcome = await assembled([...sent, reply('q', 's2'), reply('r', ['q', 'lost'], REVIEWED)]);
  expect(sources(outcome.s2)).toEqual(['r']);
});

test('a review of the cover counts for each patch, once', async () => {
  const outcome = await assembled([
    ...sent,
    reply('r1', 's1', REVIEWED),
    reply('r0', 's0', REVIEWED, { at: DAY }),
  ]);
  expect([sources(outcome.s1), sources(outcome.s2)]).toEqual([['r1'], ['r0']]);
});

test('a review of the cover reaches patches in other threads', async () => {
  const unthreaded = [note('c', '[PATCH 0/1] Ports'), patch('p', '[PATCH 1/1] One', { at: 1 })];
  expect(sources((await assembled([...unthreaded, reply('r', 'c', REVIEWED)])).p)).toEqual(['r']);
});

test.each([
  ['its sender', ADA, ['r']],
  ['someone else', CAROL, []],
])('a review of a bare mail that %s sent above a series', async (_, from, expected) => {
  const bare = note('s0', 'rework the ports', { from });
  const outcome = await assembled([bare, ...sent.slice(1), reply('r', 's0', REVIEWED)]);
  expect([sources(outcome.s1), sources(outcome.s2)]).toEqual([expected, expected]);
});

test("a trailer in another's name is marked, until that person gives it", async () => {
  const reported = [...sent, reply('r', 's1', `Tested-by: ${CAROL}`)];
  expect((await assembled(reported)).s1.reviews).toMatchObject([{ source: 'r', fromSender: false }]);
  const own = reply('own', 'r', `Tested-by: ${CAROL}`, { from: CAROL, at: DAY });
  expect((await assembled([...reported, own])).s1.reviews).toMatchObject([
    { source: 'own', fromSender: true },
  ]);
});

test('quoted trailers and sign-offs are not reviews', async () => {
  const outcome = await assembled([...sent, reply('r', 's1', `> ${REVIEWED}\n\nSigned-off-by: ${BOB}`)]);
  expect(outcome.s1.reviews).toEqual([]);
});

test('a review of a patch that never arrived does not count for its siblings', async () => {
  const subject = 'Re: [PATCH 2/2] b: widen the counter';
  const outcome = await assembled([...sent.slice(0, 2), reply('r', ['s0', 's2'], REVIEWED, { subject })]);
  expect(outcome.s1.reviews).toEqual([]);
});

test.each([
  'Re: [PATCH v2 0/2] Rework the ports',
  'Re: [PATCH v2 1/2] a: widen the counter',
  'Re: [PATCH] Check the flags',
])('%s, whose patch never arrived, does not count for the series above', async (subject) => {
  const outcome = await assembled([...sent, reply('r', ['s0', 'lost'], REVIEWED, { subject })]);
  expect([outcome.s1.reviews, outcome.s2.reviews]).toEqual([[], []]);
});

test('a review of a cover that never arrived counts for its patches', async () => {
  const subject = 'Re: [PATCH 0/2] Rework the ports';
  const outcome = await assembled([...sent.slice(1), reply('r', 's0', REVIEWED, { subject })]);
  expect([sources(outcome.s1), sources(outcome.s2)]).toEqual([['r'], ['r']]);
});

test('a replacement gets only the reviews sent after it', async () => {
  const outcome = await assembled([
    ...sent,
    reply('early', 's0', REVIEWED),
    patch('n', '[PATCH v2 2/2] b: widen the counter', { topic: 'b', at: DAY, under: 's2' }),
    reply('late', 's0', `Acked-by: ${CAROL}`, { from: CAROL, at: 2 * DAY }),
  ]);
  expect([sources(outcome.s1), sources(outcome.n)]).toEqual([['early', 'late'], ['late']]);
});

test('reviews stay with their version', async () => {
  const outcome = await assembled([
    ...sent,
    ...series('n', ['a', 'b'], { tag: 'PATCH v2', at: DAY, under: 's0' }),
    reply('old', 's0', REVIEWED, { at: 2 * DAY }),
    reply('new', ['s0', 'n0'], REVIEWED, { at: 2 * DAY }),
  ]);
  expect([sources(outcome.s1), sources(outcome.n1)]).toEqual([['old'], ['new']]);
});
