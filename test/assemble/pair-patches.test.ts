import { pairPatches } from '../../src/assemble/pair-patches.ts';
import { factsOf, shortId } from './outcome.ts';
import { patch } from './traffic.ts';

async function pairs(earlier, later) {
  const wrap = async (mails) => (await factsOf(mails)).map((facts) => ({ facts }));
  const paired = pairPatches<any>(await wrap(earlier), await wrap(later));
  return Object.fromEntries([...paired].map((pair) => pair.map(({ facts }) => shortId(facts.messageId))));
}

const earlier = [patch('a', '[PATCH 1/2] One'), patch('b', '[PATCH 2/2] Two')];

test('a title counts for more than a change, and each earlier patch is paired once', async () => {
  const later = [
    patch('x', '[PATCH v2 1/3] Two', { topic: 'a' }),
    patch('y', '[PATCH v2 2/3] Renamed', { topic: 'a' }),
    patch('z', '[PATCH v2 3/3] Split off', { topic: 'b' }),
  ];
  expect(await pairs(earlier, later)).toEqual({ x: 'b', y: 'a' });
});

test('a shared file alone pairs two patches only if there are no others', async () => {
  const later = [patch('x', '[PATCH v2] Other', { path: 'src/a.c' })];
  expect(await pairs(earlier, later)).toEqual({});
  expect(await pairs(earlier.slice(0, 1), later)).toEqual({ x: 'a' });
});
