import { readReviewActivity } from '../../src/archive/search/review-activity.ts';
import { BOB, CAROL, DAY, HOUR, patch, reply, series } from '../assemble/traffic.ts';
import { port, useProject, withLines } from '../support/landing.ts';

const project = useProject();
const read = (q = '', list?) => readReviewActivity(project.store, { q, list });

test('the first review is the first answer by someone else, to any mail of the series', async () => {
  await project.add([
    ...series('s', ['rx', 'tx']),
    reply('own', 's1', 'One more thing.', { from: 'Ada Lovelace <ada@home.example.org>', at: 1 }),
    reply('bot', 's1', 'It fails.', { from: 'Build Bot <bot@example.org>', at: 2 }),
    reply('first', 's0', 'Why?', { at: 2 * HOUR }),
    reply('second', 's2', 'Why?', { from: CAROL, at: 5 * HOUR }),
    patch('p', '[PATCH] Mend the lanes'),
    reply('slow', 'p', 'Why?', { from: 'Bob Kahn <bk@home.example.org>', at: 12 * HOUR }),
    patch('q', '[PATCH] Count the frames'),
  ]);
  const { months, reviewers } = await read();
  expect(months).toMatchObject([
    { month: '2020-03', sent: 3, firstReview: { series: 2, medianHours: 7, p90Hours: 11 } },
  ]);
  expect(reviewers.map(({ name, series: count, open }) => [name, count, open])).toEqual([
    ['Bob Kahn', 2, 2],
    ['Carol Shaw', 1, 1],
  ]);
});

test('landing counts from the first version, and each version leaves the queue in turn', async () => {
  const files = port(withLines('lanes', 4));
  await project.add([
    project.patch('v1', 'port: count the lanes', port(withLines('lanes', 3))),
    project.patch('v2', '', files, {
      subject: '[PATCH v2] port: count the lanes',
      date: '2 Apr 2020 10:00:00 +0000',
    }),
    patch('left', '[PATCH] Mend the link', { path: 'lib/link.c', from: BOB }),
  ]);
  project.repo.commit('port: count the lanes', files, { date: '2020-06-02T10:00:00Z' });
  await project.sync();
  const { months } = await read();
  expect(
    months.map(({ month, open, openRecent, landing }) => [month, open, openRecent, landing.medianHours]),
  ).toEqual([
    ['2020-03', 2, 2, null],
    ['2020-04', 2, 2, null],
    ['2020-05', 2, 1, null],
    ['2020-06', 1, 0, 92 * 24],
  ]);
});

test('a query or a list narrows the figures, and a missing or future date adds no month', async () => {
  expect(await read()).toEqual({ months: [], reviewers: [], until: null });
  await project.add([
    patch('p', '[PATCH] Mend the lanes'),
    patch('none', '[PATCH] Undated', { date: null }),
    patch('future', '[PATCH] Far ahead', { at: 500 * 365 * DAY }),
  ]);
  await project.add([patch('q', '[PATCH] Count the frames', { from: BOB })], 'other');
  const sent = async (...scope) => (await read(...scope)).months.map((month) => month.sent);
  expect([await sent(), await sent('', 'dev'), await sent('from:bob')]).toEqual([[2], [1], [1]]);
});
