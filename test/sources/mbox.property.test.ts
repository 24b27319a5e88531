import fc from 'fast-check';
import { readMailFile } from '../../src/sources/files/mail-file.ts';
import { MBOXRD_SEPARATOR } from '../../src/mail/mboxrd.ts';
import { mbox } from '../support/mail.ts';

const RUNS = { seed: 2005, numRuns: 200 };
const piece = fc.oneof(
  fc.constantFrom('From ', '>From ', '>', '\n', '\r\n', 'Subject: x\n', MBOXRD_SEPARATOR, 'x'.repeat(9000)),
  fc.string({ unit: 'binary' }),
);
const bytes = fc.array(piece, { maxLength: 20 }).map((pieces) => Buffer.from(pieces.join(''), 'latin1'));
const chunkSize = fc.integer({ min: 50, max: 5000 });

async function read(file, size) {
  async function* chunks() {
    for (let at = 0; at < file.length; at += size) yield file.subarray(at, at + size);
  }
  const found = [];
  for await (const each of readMailFile(chunks(), 'file')) found.push(each);
  return found;
}

test('an mbox gives back the bytes written to it, in chunks of any size', async () => {
  const asText = (raw) => raw.toString('latin1');
  await fc.assert(
    fc.asyncProperty(fc.array(bytes, { minLength: 1 }), chunkSize, async (mails, size) => {
      expect((await read(mbox(mails), size)).map(({ raw }) => asText(raw))).toEqual(mails.map(asText));
    }),
    RUNS,
  );
});

test('any file gives mail or a reason, and never an error', async () => {
  await fc.assert(
    fc.asyncProperty(bytes, chunkSize, async (file, size) => {
      const found = await read(file, size);
      expect(found).not.toEqual([]);
      expect(found.filter(({ raw, skipped }) => !raw && !skipped)).toEqual([]);
    }),
    RUNS,
  );
});
