// The rules are tested in test/assemble. These cases need the store, to find the stored mails that a new one affects, and to set states.
import { BOB, DAY, HOUR, note, patch, reply, series } from '../assemble/traffic.ts';
import { expectAsAssembled, supersededOf } from '../support/arrivals.ts';

const [cover, first, second] = series('s', ['a', 'b']);
const again = (id, tag, fields) =>
  patch(id, `${tag} b: widen the counter`, { topic: 'b', at: DAY, ...fields });
const pair = (name, tag, at, from?) =>
  [1, 2].map((index) =>
    patch(name + index, `[${tag} ${index}/2] Part ${index} of ${name}`, { at: at + 5 * index, from }),
  );

test.each([
  ['unthreaded patches', [cover, ...pair('p', 'PATCH', 0)]],
  ['patches under a mail that never came', [cover, patch('p', '[PATCH 1/2] One', { under: 'lost' })]],
  ['unthreaded series of two senders', [...pair('a', 'PATCH', 0), ...pair('b', 'PATCH', 1, BOB)]],
  ['unthreaded series an hour apart', [...pair('a', 'PATCH', 0), ...pair('b', 'PATCH', HOUR)]],
  ['patches days apart', [patch('a', '[PATCH 1/2] One'), patch('b', '[PATCH 2/2] Two', { at: 2 * DAY })]],
  ['a patch under another cover', [cover, first, patch('b', '[PATCH 2/2] Two', { under: 'b0', at: 300 })]],
  ['a cover that alone says v3', [note('s0', '[PATCH v3 0/2] Ports'), first, second]],
  ['a patch that lost its number', [cover, first, patch('p', '[PATCH] Two', { under: 's0' })]],
  ['a new series in reply', [cover, first, ...series('n', ['x'], { title: 'Other', at: DAY, under: 's1' })]],
])('%s: the order of arrival makes no difference, and nothing is superseded', async (_, mails) => {
  expect(supersededOf(await expectAsAssembled(mails))).toEqual([]);
});

test('a lone patch has no previous revision, and a reply has no state', async () => {
  const outcome = await expectAsAssembled([patch('p', '[PATCH] One'), reply('r', 'p')]);
  expect([outcome.p.series.previous, outcome.r.state]).toEqual([null, null]);
});

test('each replaced patch is superseded', async () => {
  const outcome = await expectAsAssembled([
    cover,
    first,
    second,
    again('m', '[PATCH v2 2/2]', { under: 's2' }),
    again('n', '[PATCH v3 2/2]', { under: 'm', at: 2 * DAY }),
  ]);
  expect(supersededOf(outcome)).toEqual(['m', 's2']);
});

test('a whole new version without a cover has the series above as its previous revision', async () => {
  const outcome = await expectAsAssembled([
    cover,
    first,
    second,
    patch('n1', '[PATCH v2 1/2] a: widen the counter', { topic: 'a', at: DAY, under: 's0' }),
    again('n2', '[PATCH v2 2/2]', { under: 's0' }),
  ]);
  expect(outcome.n1.series.previous).toBe('s0');
});
