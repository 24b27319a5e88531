// The rules are tested in test/assemble. These cases need the store, to find the stored mails that a new one affects.
import { threadsOf } from '../assemble/outcome.ts';
import { note, reply } from '../assemble/traffic.ts';
import { expectAsAssembled, inBatchesOf, outcomeOf } from '../support/arrivals.ts';

const undated = { date: null };

test.each([
  ['a late parent', [note('a', 'Ports'), reply('c', 'b'), reply('d', 'c'), reply('b', 'a')]],
  [
    'a missing parent',
    [note('a', 'Ports'), reply('b', 'lost', 'Yes', { at: -600 }), reply('c', ['a', 'lost'])],
  ],
  ['no dates', [reply('b', 'lost', 'Yes', undated), reply('a', 'lost', 'No', undated)]],
  ['a cycle', [note('a', 'One', { at: 2, under: 'b' }), note('b', 'Two', { under: ['b', 'a'] })]],
])('a thread with %s is the same in any order of arrival', (_, mails) => expectAsAssembled(mails));

test.each([
  ['one flat thread, oldest first', () => 0, (mails) => mails],
  ['one chain, newest first', (at) => at - 1, (mails) => mails.toReversed()],
])('2,000 mails in %s, over many imports', async (_, parentOf, arrange) => {
  const mails = Array.from({ length: 2000 }, (_item, at) =>
    at === 0 ? note('m0', 'Ports') : reply(`m${at}`, `m${parentOf(at)}`, 'Yes', { at }),
  );
  const found = threadsOf(await outcomeOf(inBatchesOf(400, arrange(mails))));
  expect(Object.keys(found)).toEqual(['m0']);
  expect(found.m0).toHaveLength(2000);
});
