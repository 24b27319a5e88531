// The rules are tested in test/assemble. These cases need the store, to update the reviews of stored patches.
import { ADA, BOB, CAROL, DAY, change, note, patch, reply, series } from '../assemble/traffic.ts';
import { expectAsAssembled } from '../support/arrivals.ts';
import { mbox, patchBody } from '../support/mail.ts';
import { useScene } from '../support/scene.ts';

const sent = series('s', ['a', 'b']);
const REVIEWED = `Reviewed-by: ${BOB}`;

test.each([
  [
    'a patch, and then its cover',
    [...sent, reply('r1', 's1', REVIEWED), reply('r0', 's0', REVIEWED, { at: DAY })],
  ],
  [
    'a cover in another thread',
    [note('s0', '[PATCH 0/1] Ports'), patch('s1', '[PATCH 1/1] One', { at: 1 }), reply('r', 's0', REVIEWED)],
  ],
  [
    'a cover that never arrived',
    [sent[1], reply('r', 's0', REVIEWED, { subject: 'Re: [PATCH 0/2] Rework the ports' })],
  ],
  [
    "a patch, first in another's name",
    [
      sent[1],
      reply('r', 's1', `Tested-by: ${CAROL}`),
      reply('own', 'r', `Tested-by: ${CAROL}`, { from: CAROL, at: DAY }),
    ],
  ],
  [
    'a cover whose patch is later replaced',
    [
      ...sent,
      reply('r', 's0', REVIEWED),
      patch('n', '[PATCH v2 2/2] b: widen the counter', { topic: 'b', at: DAY, under: 's2' }),
    ],
  ],
])('a review of %s is the same in any order of arrival', async (_, mails) => {
  expect((await expectAsAssembled(mails)).s1.reviews).toHaveLength(1);
});

describe('show --am', () => {
  const scene = useScene();

  test('gives the current patches in order, each review once, above the diff', async () => {
    const body = patchBody(change('b')).replace('---\n', `${REVIEWED}\n---\n`);
    const mails = [
      note('n', '[PATCH v2 2/2] b: widen the counter', { body, at: 5, under: 's2' }),
      reply('r', 's0', REVIEWED),
      ...sent.toReversed(),
    ];
    await scene.run(['import', '--list', 'dev', scene.file('list.mbox', mbox(mails))]);
    const { stdout } = await scene.run(['show', 's0@example.org', '--am']);
    const ending = [`Signed-off-by: ${ADA}`, REVIEWED, '---'];
    expect(stdout.match(/^(?:Subject: .*|\w[\w-]+-by: .*|---)$/gm)).toEqual([
      'Subject: [PATCH 1/2] a: widen the counter',
      ...ending,
      'Subject: [PATCH v2 2/2] b: widen the counter',
      ...ending,
    ]);
  });
});
