import { Readable } from 'node:stream';
import { readMailFile } from '../../src/sources/files/mail-file.ts';

const entry = (sender, day, body) =>
  `From ${sender}  Mon Mar ${day} 10:00:00 2024\nSubject: x\n\n${body}\n\n`;
const OLD_PATCH = 'From nobody Mon Sep 17 00:00:00 2001\nFrom: Max <max@example.org>\n\nText.';

test.each([
  ['an older mail', 'ada@example.org', `Max sent me this:\n\n${entry('max@example.org', 4, 'Hi.')}`],
  ['a mail in pipermail', 'ada at example.org', `Look.\n\n${entry('max@example.org', 4, 'Hi.')}`],
  ['a mail in translated pipermail', 'ada en example.org', `Mira.\n\n${entry('max@example.org', 4, 'Hi.')}`],
  ['a patch from an early git', 'ada@example.org', `Try it.\n\n${OLD_PATCH}`],
  ['nothing after a colon', 'ada@example.org', 'I forgot the file:'],
])('a mail that pastes %s stays one mail', async (_, sender, body) => {
  const file = entry(sender, 11, body) + entry(sender.replace('ada', 'ben'), 18, 'Next.');
  const bodies = [];
  for await (const { raw } of readMailFile(Readable.from(Buffer.from(file)), 'file') as any)
    bodies.push(`${raw}`);
  expect(bodies).toEqual([`Subject: x\n\n${body}\n`, 'Subject: x\n\nNext.\n']);
});
