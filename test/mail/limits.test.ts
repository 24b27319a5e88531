import { MAX_HEADER_BYTES, MAX_MIME_DEPTH, MAX_MIME_PARTS } from '../../src/mail/limits.ts';
import { readMail } from '../../src/mail/mail.ts';
import { multipart, nested } from '../patch/parse.ts';
import { mail } from '../support/mail.ts';

test('reads parts nested up to the limit', async () => {
  expect((await readMail(nested(MAX_MIME_DEPTH))).texts).toMatchObject([{ lines: ['Deep.'] }]);
});

test.each([
  ['nested over the limit of 20 levels', nested(MAX_MIME_DEPTH + 1)],
  ['more MIME parts than the limit', mail(multipart(...Array(MAX_MIME_PARTS + 1).fill('\nx')))],
  ['header is over the limit', mail({ subject: 'x'.repeat(MAX_HEADER_BYTES) })],
  ['header of a MIME part is over', mail(multipart(`X-Long: ${'x'.repeat(MAX_HEADER_BYTES)}\n\nx`))],
  ['no From, Date, Subject or Message-ID', Buffer.from('Colour: red\n\nText.\n')],
])('refuses a mail with the reason "%s"', async (reason, raw) => {
  await expect(readMail(raw)).rejects.toThrow(reason);
});

test.each([
  ['a boundary that never occurs', 'multipart/mixed; boundary=edge', 'Text.\n'],
  ['an unknown charset', 'text/plain; charset=none', 'Text.\n'],
  ['only HTML', 'text/html', '<p>Text.</p>\n'],
])('still reads a mail with %s', async (_, type, body) => {
  const { texts } = await readMail(mail({ headers: { 'Content-Type': type }, body }));
  expect(texts).toMatchObject([{ lines: ['Text.'] }]);
});
