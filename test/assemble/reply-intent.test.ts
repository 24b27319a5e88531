import { intentOf } from '../../src/assemble/reply-intent.ts';
import { analyse } from '../../src/patch/analyse.ts';
import { BOB, patch, reply } from './traffic.ts';

test.each([
  ['remark', 'Why is this needed?'],
  ['remark', 'Looks good, but please rename it.'],
  ['remark', 'This cannot be applied, it conflicts.'],
  ['remark', 'Was this merged?'],
  ['remark', `Nacked-by: ${BOB}`],
  ['remark', '> Ping?\n\nThe lock is still missing.'],
  ['approval', `One nit.\n\nReviewed-by: ${BOB}`],
  ['ok', 'Hi,\n\nLGTM.\n\n-- \nBob, who should know'],
  ['applied', 'Applied, thanks.'],
  ['applied', 'Hi!\nPushed with a small fix, thanks.'],
  ['promise', "Good catch, I'll send a v2."],
  ['withdrawal', 'Please ignore this one.'],
  ['withdrawal', 'Rejecting it myself.'],
  ['withdrawal-series', 'Please do not apply this series.'],
  ['concession', "OK, I'll inline the helper."],
  ['concession', 'You are right, that leaks.'],
  ['remark', 'Good point, but the caller holds the lock.'],
  ['remark', "I don't agree."],
  ['concession', 'Oh, I see. Thank you.'],
  ['concession', 'Sounds reasonable.'],
  ['remark', 'Thanks for the review. The caller holds the lock.'],
  ['remark', 'Sounds reasonable, but it is slower.'],
  ['withdrawal', 'Sorry, wrong list.'],
  ['withdrawal', 'Thanks all, so we can skip this patch.'],
  ['remark', 'OK. The entry has 64 bits there, as noted above.'],
  ['seconding', '+1'],
  ['ping', 'On Monday, Ada wrote:\n> A patch\n\nGentle ping.'],
  ['ping', 'Hi all,\nany comments on this?\nThanks'],
  ['ping', 'We need this too. Can someone please merge it?'],
  ['ping', 'What is the status of this one?'],
  ['ping', `Ping.\n\nCONFIDENTIAL: ${'this mail is for you alone. '.repeat(20)}`],
  ['ping', 'Ping. OK for trunk?'],
  ['remark', 'Please bump the version.'],
  ['acknowledgement', "I'll take a look tomorrow."],
  ['acknowledgement', 'Thanks, I will check.'],
  ['acknowledgement', 'Thanks.\nAda'],
  ['ok', 'ok'],
  ['ok', 'OK, thanks.\n\nBob'],
  ['go-ahead', 'OK for trunk.'],
  ['go-ahead', 'This is OK for trunk and the release branches.'],
  ['go-ahead', 'OK with that change.'],
  ['go-ahead', "Thanks, I'll apply it after the release."],
  ['go-ahead', 'I will take this through the net tree.'],
  ['concession', 'It is clear now, thanks.'],
  ['remark', 'This is not OK for trunk.'],
  ['remark', 'I applied this patch and my machine crashes at boot.'],
  ['remark', 'I applied it and the problem is still there.'],
  ['remark', 'A bug: merged requests are freed twice here.'],
  ['remark', 'The first hunk is already upstream, the second one is needed.'],
  ['remark', 'Sorry, I used the wrong list address for Bob.'],
  ['ping', 'This has not been applied anywhere.'],
  ['ping', 'No it was not, we still need this patch.'],
  ['remark', 'OK for trunk?'],
  ['applied', 'From: Ada <ada@example.org>\nDate: Mon, 2 Mar 2020 10:00:00 +0000\n\n> A patch\n\nApplied.'],
  ['applied', 'The tag should go first\n\nApplied to for-next, this is not -rc material'],
  ['applied', `Reviewed-by: ${BOB}\n\nAnd pushed.`],
  ['applied', 'I fixed it up and committed it.'],
  ['applied-series', 'The series was merged.'],
  ['remark', 'Applied the first two patches, the rest is wrong.'],
  ['remark', 'I applied it and tested it, and it hangs.'],
  ['remark', 'Once the other patch is merged, this goes away.'],
  ['remark', 'I have not applied it.'],
  ['remark', 'With this patch applied, the caller hangs.'],
  ['remark', 'The helper has no users after this series is applied.'],
  ['remark', 'I checked in mainline, and it differs.'],
  ['remark', 'I pushed a branch with the tests.'],
  ['applied', 'Thanks, I have merged it.'],
  ['applied', 'I dealt with the typo and pushed, thanks.'],
  ['needless', 'Already fixed: https://example.org/0-v1-fix?x=1'],
  ['needless', 'Shall we close this?'],
  ['withdrawal', 'This is no longer needed.'],
  ['remark', 'Is this still needed?'],
  ['reverted', 'It broke the build, so I reverted it.'],
  ['needless', 'This was already fixed last week.'],
  ['needless', "I took Carol's version, thanks."],
  ['remark', 'That case is already handled by the caller.'],
  ['remark', 'Was this already fixed?'],
  ['promise', 'Please drop this patch, I will send a v2.'],
  ['unrelated', 'Dear friend, I have a business proposal for you.'],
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

test.each([
  ['unrelated', { subject: 'Cheap watches' }, 'Buy now.'],
  ['unrelated', { headers: { 'X-Spam-Flag': 'YES' } }, 'Buy now.'],
  ['remark', { headers: { 'X-Spam-Flag': 'YES' } }, '> int slots;\n\nThis overflows.'],
  ['remark', { subject: '[PATCH] port: count' }, 'This overflows.'],
])('%s: a mail with %j', async (intent, fields, text) => {
  expect(intentOf(await analyse(reply('r', 'p', text, fields)))).toBe(intent);
});

test.each([
  { from: 'MAILER-DAEMON@example.org', subject: '[PATCH] port: count' },
  { from: 'postmaster@example.org', subject: 'Undeliverable: [PATCH] port: count' },
  { from: 'relay@example.org', subject: '[dev] Undelivered Mail Returned to Sender' },
])('a bounce is no patch, though it repeats one: %j', async ({ subject, ...fields }) => {
  const analysis = await analyse(patch('b', subject, { ...fields, under: 'p' }));
  expect([analysis.kind, intentOf(analysis)]).toEqual(['other', 'automatic']);
});

test('a patch about bounces is a patch', async () => {
  expect((await analyse(patch('p', '[PATCH] undeliverable: retry later'))).kind).toBe('patch');
});
