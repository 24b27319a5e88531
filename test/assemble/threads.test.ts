import { buildThreads, readingOrder } from '../../src/assemble/threads.ts';
import { assembled, factsOf, shortId, threadsOf } from './outcome.ts';
import { note, patch, reply } from './traffic.ts';

const threads = async (mails) => threadsOf(await assembled(mails));

test('replies join the thread of the first mail, and the same subject does not', async () => {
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

test('reading order puts each mail before its replies, and patches of one second by number', async () => {
  const facts = await factsOf([
    reply('r', 'z'),
    patch('y', '[PATCH 2/2] Two', { under: 'c' }),
    patch('z', '[PATCH 1/2] One', { under: 'c' }),
    note('c', '[PATCH 0/2] Ports'),
  ]);
  expect(readingOrder(buildThreads(facts)).map(({ mail }) => shortId(mail.messageId))).toEqual([
    'c',
    'z',
    'r',
    'y',
  ]);
});
