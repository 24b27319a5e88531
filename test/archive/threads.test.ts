import { inAnyOrder, inBatchesOf, outcomeOf, threadsOf } from '../assemble/arrivals.ts';
import { note, reply } from '../assemble/traffic.ts';

const threads = async (mails) => threadsOf(await inAnyOrder(mails));

test('replies join the thread of the first mail, and a like subject does not', async () => {
  expect(
    await threads([note('a', 'Ports'), reply('b', 'a'), reply('c', ['a', 'b']), note('d', 'Re: Ports')]),
  ).toEqual({ a: ['a', 'b', 'c'], d: ['d'] });
});

test('replies to a missing mail share a thread, named for the earliest', async () => {
  expect(await threads([reply('b', 'lost', 'Yes', { at: 2 }), reply('c', 'lost', 'No', { at: 1 })])).toEqual({
    c: ['b', 'c'],
  });
});

test('References bridge a missing parent', async () => {
  expect(await threads([note('a', 'Ports'), reply('c', ['a', 'lost'])])).toEqual({ a: ['a', 'c'] });
});

test('a late parent merges the threads above and below it', async () => {
  const early = [note('a', 'Ports'), reply('c', 'b'), reply('d', 'c')];
  expect(await threads(early)).toEqual({ a: ['a'], c: ['c', 'd'] });
  expect(await threads([...early, reply('b', 'a')])).toEqual({ a: ['a', 'b', 'c', 'd'] });
});

test('a reply from a slow clock does not become the root', async () => {
  expect(await threads([note('a', 'Ports'), reply('b', 'a', 'Yes', { at: -600 })])).toEqual({
    a: ['a', 'b'],
  });
});

test('a cycle is cut above its earliest mail', async () => {
  const cycle = [
    note('a', 'One', { at: 2, under: 'c' }),
    note('b', 'Two', { at: 1, under: 'a' }),
    note('c', 'Three', { at: 3, under: 'b' }),
  ];
  expect(await threads(cycle)).toEqual({ b: ['a', 'b', 'c'] });
});

test('a mail that answers itself is a root', async () => {
  expect(await threads([note('a', 'One', { under: 'a' }), reply('b', 'a')])).toEqual({ a: ['a', 'b'] });
});

test('mails without dates are threaded', async () => {
  const undated = { date: null };
  expect(await threads([reply('b', 'lost', 'Yes', undated), reply('a', 'lost', 'No', undated)])).toEqual({
    a: ['a', 'b'],
  });
});

test.each([
  ['one flat thread, oldest first', () => 0, (mails) => mails],
  ['one chain, newest first', (at) => at - 1, (mails) => mails.toReversed()],
])('5,000 mails in %s, over many imports', async (_, parentOf, arrange) => {
  const mails = Array.from({ length: 5000 }, (_item, at) =>
    at === 0 ? note('m0', 'Ports') : reply(`m${at}`, `m${parentOf(at)}`, 'Yes', { at }),
  );
  const found = threadsOf(await outcomeOf(inBatchesOf(500, arrange(mails))));
  expect(Object.keys(found)).toEqual(['m0']);
  expect(found.m0).toHaveLength(5000);
});
