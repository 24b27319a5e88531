// What plain words and tags do to the turn. None of them closes a series.
import { readQueue } from '../../src/archive/search/queue.ts';
import { SAID_APPLIED, SAID_NEEDLESS, SAID_WITHDRAWN } from '../../src/assemble/said-finished.ts';
import { ADA, BOB, CAROL, DAY, HOUR, change, note, patch, reply, series } from '../assemble/traffic.ts';
import { useArchive } from '../support/archive.ts';
import { patchBody } from '../support/mail.ts';
import * as reports from '../support/reports.ts';

const archive = useArchive();
const REVIEWED = `Reviewed-by: ${BOB}`;
const signed = (tag = 'PATCH') => [patch('p', `[${tag}] port: count`)];
const unsigned = (tag = 'PATCH') => [note('p', `[${tag}] port: count`, { body: `Count.\n\n${change('a')}` })];
const carrying = (tag) => [
  note('p', `[${tag}] port: count`, { body: patchBody(change('a')).replace('---\n', `${REVIEWED}\n---\n`) }),
];
const two = series('s', ['a', 'b']);

/** Each reply is Bob's text, or [text, sender, the mail that it answers]. */
test.each<any>([
  ['"ok" where nobody signs off', unsigned(), ['ok'], 'maintainer'],
  ['"ok" where trailers are the custom', signed(), ['ok'], 'review'],
  ['"OK for trunk"', signed(), ['OK for trunk.'], 'maintainer'],
  ["the author's own ok", unsigned(), [['OK for trunk.', ADA]], 'review'],
  ['"ok" after an answer', unsigned(), ['Why?', ['Because.', ADA], 'OK.'], 'maintainer'],
  ['"ok" to a promise', unsigned(), ['Why?', ["I'll send a v2.", ADA], 'OK.'], 'author'],
  ['a committed patch', unsigned('committed'), [], SAID_APPLIED],
  ['a remark on a pushed patch', unsigned('PATCH, pushed'), ['A typo.'], SAID_APPLIED],
  ["a colleague's ping", signed(), [['Can someone please merge this?', CAROL]], 'review'],
  ['spam', signed(), ['Dear friend, click here.'], 'review'],
  ["a reviewer's promise to look", signed(), ["I'll have a look next week."], 'review'],
  ["the author's promise to look", signed(), ['Why?', ["I'll check.", ADA]], 'a reply has had no answer'],
  ['an answer after looking', signed(), ['Why?', ["I'll check.", ADA], ['It is safe.', ADA]], 'review'],
  ['talk after "applied"', signed(), [REVIEWED, 'Applied.', ['A typo.', CAROL]], SAID_APPLIED],
  ['a revert', signed(), ['Applied.', 'It hangs, so I reverted it.'], 'author'],
  ['a ping after "applied"', signed(), ['Applied.', ['Ping?', ADA]], 'review'],
  ['one of two applied', two, [['Applied.', BOB, 's1']], 'review'],
  [
    'each of two applied',
    two,
    [
      ['Applied.', BOB, 's1'],
      ['Applied.', BOB, 's2'],
    ],
    SAID_APPLIED,
  ],
  ['both applied', two, [['Both applied.', BOB, 's2']], SAID_APPLIED],
  ['an applied cross-post', two.slice(0, 2), [['Applied.', BOB, 's1']], SAID_APPLIED],
  ['a withdrawal', signed(), [['Please drop this patch.', ADA]], SAID_WITHDRAWN],
  ['a withdrawal of one of two', two, [['Please drop this patch.', ADA, 's1']], 'author'],
  ["a reviewer's wish to drop it", signed(), ['Please drop this patch.'], 'a reply has had no answer'],
  ['a rival fix', signed(), ['Carol beat you to it.', ['Thanks.', ADA]], SAID_NEEDLESS],
  ['a disputed rival fix', signed(), ['Already fixed.', ['That was another bug.', ADA]], 'review'],
  ['doubts after a review', signed(), [REVIEWED, ['Why?', CAROL], ['Because.', ADA]], 'review'],
  [
    'doubts that are settled',
    signed(),
    [REVIEWED, ['Why?', CAROL], ['Because.', ADA], ['OK.', CAROL]],
    'maintainer',
  ],
  ['a reviewed RFC', signed('RFC'), [REVIEWED], 'author'],
  ['tags from before a discussion', carrying('PATCH v2'), ['Why?', ['Because.', ADA]], 'review'],
  ['tags in a backport', carrying('PATCH v2 4.19'), [], 'review'],
])('%s', async (_, sent, replies, expected) => {
  const mails = replies.map((each, at) => {
    const [text, from = BOB, under = 'p'] = [each].flat();
    return reply(`r${at}`, under, text, { from, at: (at + 1) * HOUR });
  });
  await archive.add([...sent, ...mails]);
  const [{ waiting }] = (await readQueue(archive.store, { q: '', limit: 1 })).items;
  const isFinished = [SAID_APPLIED, SAID_NEEDLESS, SAID_WITHDRAWN].includes(waiting.reason);
  expect(isFinished || expected.includes(' ') ? waiting.reason : waiting.on).toBe(expected);
});

test.each([
  [0, 1, 2],
  [1, 2, 0],
  [2, 0, 1],
])(
  '"the whole patchset" under a patch that follows its series reaches that series: %i %i %i',
  async (...order) => {
    const mails = [
      series('s', ['a', 'b'], { tag: 'PATCH v3' }),
      [patch('p', '[PATCH v3 2/2] port: count', { at: DAY })],
      [reply('r', 'p', `The whole patchset looks good:\n\n${REVIEWED}`, { at: 2 * DAY })],
    ];
    for (const at of order) await archive.add(mails[at]);
    expect(await archive.find('is:patch is:unreviewed')).toEqual([]);
    expect(await archive.find('is:patch')).toHaveLength(3);
  },
);

test('the patch that a pull request left out waits on its author', async () => {
  const [taken, left] = ['port: count the ports', 'port: free the table'];
  await archive.add([
    reports.cover('c', 2),
    reports.patch('a', taken, { tags: 'PATCH 1/2', parents: ['c'] }),
    reports.patch('b', left, { tags: 'PATCH 2/2', parents: ['c'] }),
    reports.pull('pull', [taken]),
    reports.tracker('bot', 'pull'),
  ]);
  const [{ waiting }] = (await readQueue(archive.store, { q: '', limit: 1 })).items;
  expect(waiting).toMatchObject({ on: 'author', reason: 'the other patches have landed' });
});
