import { intentOf } from '../../src/assemble/reply-intent.ts';
import { analyse } from '../../src/patch/analyse.ts';
import { BOB, reply } from './traffic.ts';

test.each([
  ['remark', 'Why is this needed?'],
  ['remark', 'Looks good, but please rename it.'],
  ['remark', 'This cannot be applied, it conflicts.'],
  ['remark', 'Was this merged?'],
  ['remark', `Nacked-by: ${BOB}`],
  ['remark', '> Ping?\n\nThe lock is still missing.'],
  ['approval', `One nit.\n\nReviewed-by: ${BOB}`],
  ['approval', 'Hi,\n\nLGTM.\n\n-- \nBob, who should know'],
  ['applied', 'Applied, thanks.'],
  ['applied', 'Hi!\nPushed with a small fix, thanks.'],
  ['promise', "Good catch, I'll send a v2."],
  ['promise', 'Please ignore this one.'],
  ['promise', 'Rejecting it myself.'],
  ['promise', 'Please do not apply this series.'],
  ['concession', "OK, I'll inline the helper."],
  ['concession', 'You are right, that leaks.'],
  ['remark', 'Good point, but the caller holds the lock.'],
  ['remark', "I don't agree."],
  ['concession', 'Oh, I see. Thank you.'],
  ['concession', 'Sounds reasonable.'],
  ['remark', 'Thanks for the review. The caller holds the lock.'],
  ['remark', 'Sounds reasonable, but it is slower.'],
  ['promise', 'Sorry, wrong list.'],
  ['promise', 'Thanks all, so we can skip this patch.'],
  ['remark', 'OK. The entry has 64 bits there, as noted above.'],
  ['seconding', '+1'],
  ['ping', 'On Monday, Ada wrote:\n> A patch\n\nGentle ping.'],
  ['ping', 'Hi all,\nany comments on this?\nThanks'],
])('%s: %j', async (intent, text) => {
  expect(intentOf(await analyse(reply('r', 'p', text)))).toBe(intent);
});

test.each([
  ['automatic', 'kernel test robot <lkp@example.org>'],
  ['automatic', 'patchwork-bot+netdev@example.org'],
  ['automatic', 'Project CI <builds@example.org>'],
  ['remark', 'Jo Talbot <talbot@example.org>'],
  ['remark', 'Luci Garcia <luci@example.org>'],
])('%s: mail from %s', async (intent, from) => {
  expect(intentOf(await analyse(reply('r', 'p', 'The build fails.', { from })))).toBe(intent);
});
