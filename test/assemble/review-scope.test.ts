import { assembled } from './outcome.ts';
import { BOB, CAROL, DAY, patch, reply, series } from './traffic.ts';

const sent = series('s', ['a', 'b', 'c', 'd', 'e']);
const TAG = `Reviewed-by: ${BOB}`;

/** The positions that are credited, with "?" for a review whose scope is unclear. */
async function credited(under, text, mails = sent) {
  const outcome = await assembled([...mails, reply('r', under, text.replaceAll('TAG', TAG))]);
  return Object.values<any>(outcome)
    .flatMap(({ series: place, reviews }) =>
      reviews.map(({ scope }) => `${place.position}${scope ? '?' : ''}`),
    )
    .sort((a, b) => a.localeCompare(b))
    .join('');
}

test.each([
  ['For the first two patches:\nTAG\n\nFor the last patch that drops a check, I am not sure.', '12'],
  ['IOW, patches 1-2, 4, and 5.\n\nTAG', '1245'],
  ['For patches 1 and 2:\n\nTAG\n\nPatch 3 is wrong, please drop it.', '12'],
  ['For patches 2/4/5:\nTAG', '245'],
  ['For patch 1/5 ~ 3/5, looks good to me.\nTAG', '123'],
  ['Patches 2 through 4 look good to me.\n\nTAG', '234'],
  ['For the last two:\nTAG', '45'],
  ['For the first and third patch:\nTAG', '13'],
  ['For patches 1-3: TAG', '123'],
  ['TAG # patches 1-3', '123'],
  ['TAG\n(for patches 4 and 5)', '45'],
  ['For the series, except patch 3:\nTAG', '1245'],
  ['For all but the last one:\nTAG', '1234'],
  ['All patches except 2 and 4:\nTAG', '135'],
  ['Apart from patch 2, for the rest:\nTAG', '1345'],
  ['Except for patch 5:\nTAG', '1234'],
  ['For the series:\nTAG\nexcept for patch 1.', '2345'],
  ['For patch 1:\nTAG\n\nFor patch 4:\nTAG', '14'],
  ['For the series, except for a typo:\nTAG', '012345'],
  ['I sent a nit on the first patch.\nTAG', '012345'],
  ['Thanks for the patches.\nTAG', '012345'],
  ["For what it's worth:\nTAG", '012345'],
  ['> For patch 2:\nTAG', '012345'],
  ['For the driver patches:\nTAG', '0?'],
  ['For the core changes you can add:\nTAG', '0?'],
  ['For all patches that touch the core:\nTAG', '0?'],
  ['For the series, except the driver patch:\nTAG', '0?'],
  ['Patch 3 is wrong. The rest looks good.\nTAG', '0?'],
  ["I haven't looked at patches 4-5.\nTAG", '0?'],
  ['For patches 4-9:\nTAG', '0?'],
  ['For both:\nTAG', '0?'],
])('under the cover, %j credits %s', async (text, expected) => {
  expect(await credited('s0', text)).toBe(expected);
});

test.each([
  ['For the whole series:\n\nTAG', '012345'],
  ['TAG for the entire patch set.', '012345'],
  ['TAG\nfor all patches in this series.', '012345'],
  ['Whole patchset LGTM, thanks!\nTAG', '012345'],
  ['For all patches up to here:\nTAG', '123'],
  ['This one and patch #2 are TAG', '23'],
  ['Patch 1 looks good too.\nTAG', '13'],
  ['For the rest:\nTAG', '3'],
  ['This one leaks.\n\nThe rest of the patchset looks ok to me:\n\nTAG', '1245'],
  ['For the rest of the series:\nTAG', '1245'],
  ['The other patches look good.\nTAG', '1245'],
  ['The rest of the patch looks good:\nTAG', '3'],
  ['I have not read the rest of the series.\nTAG', '3'],
  ['Move it. Other than that, the whole patchset looks good:\n\nTAG', '012345'],
  ['For the driver part:\nTAG', '3'],
  ['Thanks for the series.\nTAG', '3'],
  ['The series does not look good yet, but for this one:\nTAG', '3'],
  ['Some comments in 2/5, but overall looks good to me.\nTAG', '3'],
  ['For the driver patches:\nTAG', '0?'],
  ['Looks good, TAG', '3'],
  ['Other than that TAG', '3'],
  ['Feel free to add my TAG', '3'],
  ['If you fix the leak, you can add my TAG', ''],
  ['Once the leak is fixed you can\nadd my TAG', ''],
  ['You can add my TAG once the leak is fixed.', ''],
  ["I can't give my TAG", ''],
  ['Please drop my TAG', ''],
  ['Bob> Looks good, TAG', ''],
  [`Merged, and Reviewed-by: ${CAROL}`, ''],
])('under the third patch, %j credits %j', async (text, expected) => {
  expect(await credited('s3', text)).toBe(expected);
});

test('"both" is each patch of a series of two', async () => {
  expect(await credited('s1', 'TAG\nfor both.', series('s', ['a', 'b']))).toBe('012');
});

test('the scope is not part of the trailer', async () => {
  const outcome = await assembled([...sent, reply('r', 's1', `${TAG} for the series.`)]);
  expect(outcome.s2.reviews).toMatchObject([{ value: BOB }]);
});

test('a scope does not reach a patch that was sent after the review', async () => {
  const resent = patch('n', '[PATCH v2 2/5] b: widen the counter', { topic: 'b', at: DAY, under: 's2' });
  const outcome = await assembled([...sent, reply('r', 's1', `For patches 1-2:\n${TAG}`), resent]);
  expect([outcome.s2.reviews.length, outcome.n.reviews]).toEqual([1, []]);
});
