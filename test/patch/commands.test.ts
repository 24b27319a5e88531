import fc from 'fast-check';
import { analyse } from '../../src/patch/analyse.ts';
import { readCommands } from '../../src/patch/commands.ts';
import { mail, patchBody } from '../support/mail.ts';

async function read(body, fields = {}) {
  const raw = mail({ id: 'r@example.org', subject: 'Re: port', parents: ['p@example.org'], body, ...fields });
  return readCommands(await analyse(raw)).map(({ verb, argument }) => `${verb} ${argument}`.trim());
}

test.each([
  ['pw-bot: cr', 'changes-requested'],
  ['pw-bot: accept', 'accepted'],
  ['pw-bot: reject', 'rejected'],
  ['pw-bot: defer', 'deferred'],
  ['pw-bot: nap', 'not-applicable'],
  ['pw-bot: au', 'awaiting-upstream'],
  ['pw-bot: ur', 'under-review'],
  ['pw-bot:new', 'new'],
  ['PW-Bot: Changes Requested.', 'changes-requested'],
  ['patchtrail: delegate Max Planck  \r', 'delegate Max Planck'],
  ['patchtrail: withdraw a\u202Eb', 'withdraw a b'],
  ['Please fix it.\n-- \npw-bot: cr', 'changes-requested'],
  ['Please fix it.\n\n---\npw-bot: cr', 'changes-requested'],
])('%j is the command %s', async (line, command) => {
  expect(await read(`> Why?\n\n${line}\n`)).toEqual([command]);
});

test.each([
  ['quoted', '> pw-bot: cr\n'],
  ['indented', '  pw-bot: cr\n'],
  ['within a line', 'Write pw-bot: cr\n'],
  ["below Outlook's quoted header", 'No.\n\nFrom: Max\nSent: Monday\nTo: dev\n\npw-bot: cr\n'],
  ['in a forwarded mail', 'See:\n---------- Forwarded message ---------\n\npw-bot: cr\n'],
  ['under a subject that forwards', 'pw-bot: cr\n', { subject: 'Fwd: port' }],
  ['in a patch', `pw-bot: cr\n${patchBody()}`, { subject: '[PATCH] port: mend' }],
  ['in HTML', '<blockquote>\npw-bot: cr\n</blockquote>\n', { headers: { 'Content-Type': 'text/html' } }],
])('a line is no command if it is %s', async (_, body, fields = {}) => {
  expect(await read(body, fields)).toEqual([]);
});

test('a reply has at most five commands, each once, and none once it is quoted', async () => {
  const word = fc.oneof(fc.constantFrom('cr', 'withdraw', '--', '>'), fc.string({ unit: 'grapheme' }));
  const line = fc.tuple(fc.constantFrom('pw-bot: ', 'patchtrail:', ''), word, word);
  let found = 0;
  await fc.assert(
    fc.asyncProperty(fc.array(line, { maxLength: 20, size: 'max' }), async (parts) => {
      const lines = parts.map(([start, ...words]) => `${start}${words.join(' ')}\n`);
      const commands = await read(lines.join(''));
      found += commands.length;
      expect(commands.length).toBeLessThanOrEqual(5);
      expect([...new Set(commands)]).toEqual(commands);
      expect(await read(lines.map((each) => `> ${each}`).join(''))).toEqual([]);
    }),
    { seed: 1, numRuns: 100 },
  );
  expect(found).toBeGreaterThan(100);
});
