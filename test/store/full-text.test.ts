import fc from 'fast-check';
import { useArchive } from '../support/archive.ts';
import { diff, mail } from '../support/mail.ts';

const archive = useArchive();

test('any phrase of a mail is found, in its own field only, even in a mail of megabytes', async () => {
  const words = Array.from({ length: 150_000 }, (_, at) => (at % 3 ? `register_${at}_offset` : '0x00'));
  const lines = words.map((word) => `+${word}`).join('\n');
  const body = `--- a/table.h\n+++ b/table.h\n@@ -0,0 +1,${words.length} @@\n${lines}\n`;
  await archive.add([
    mail({ id: 'large@example.org', body }),
    mail({ id: 'small@example.org', body: '0x00' }),
  ]);
  const expectFound = async (q, isFound = true) =>
    expect(await archive.find(q)).toEqual(isFound ? ['large@example.org'] : []);
  await fc.assert(
    fc.asyncProperty(fc.nat(words.length - 90), fc.integer({ min: 2, max: 90 }), async (start, length) => {
      const phrase = words.slice(start, start + length);
      await expectFound(`added:"${phrase.join(' ')}"`);
      await expectFound(`added:"${phrase.toReversed().join(' ')}" OR removed:"${phrase.join(' ')}"`, false);
    }),
    { seed: 7, numRuns: 25 },
  );
  await expectFound('register_1_offset register_149999_offset file:table.h');
  await expectFound('added:"0x00 register_149998*"');
  expect(await archive.find('0x00 NOT register_149999_offset')).toEqual(['small@example.org']);
});

test('NUL, long words and long names are stored and found', async () => {
  const long = 'x'.repeat(5000);
  const from = `=?utf-8?q?Nul=00?=\0${'語'.repeat(3000)}`;
  await archive.add([
    mail({ id: `${long}@example.org`, from, subject: '[PATCH] a\0b', body: `${long} it's\n---\n${diff()}` }),
  ]);
  for (const q of [long, 'xxx*', "it's", 'from:nul', 'list:dev NOT mid:"a\0b"'])
    expect(await archive.find(q)).toHaveLength(1);
});
