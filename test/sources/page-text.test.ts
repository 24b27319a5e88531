import { mailFromPageText } from '../../src/sources/files/page-text.ts';
import { parse } from '../patch/parse.ts';
import { diff, patchBody } from '../support/mail.ts';

const BODY = patchBody(diff(), 'Adà Lovelace <ada at example.org>');
const PAGE = `[dev] [PATCH][TRIVIAL] port: rename\n\n[Adà Lovelace]\n\n${BODY}`;
const parsePage = (content) => parse(mailFromPageText(Buffer.from(content)));

test('a page gives its subject, author and patch, and invents no date', async () => {
  expect(await parsePage(PAGE)).toMatchObject({
    messageId: expect.stringMatching(/@patchtrail\.invalid$/),
    from: { name: 'Adà Lovelace', email: null },
    date: null,
    trailers: [{ email: 'ada@example.org' }],
    patch: { title: 'port: rename', prefixes: ['TRIVIAL'], diff: diff(), damage: [] },
  });
});

test('a page with no subject line takes its title from its first line', async () => {
  expect(await parsePage(BODY)).toMatchObject({ subject: null, patch: { title: 'Explain the change.' } });
});

test.each([
  ['CRLF', PAGE.replaceAll('\n', '\r\n')],
  ['a byte-order mark', `\ufeff${PAGE}`],
  ['blank lines on top', `\n \n\t\n${PAGE}`],
  ['blank lines at the end', `${PAGE}\n\n`],
  ['a space after each line', PAGE.replaceAll('\n', ' \n')],
  ['a tab after each line', PAGE.replaceAll('\n', '\t\r\n')],
  ['no final newline', PAGE.trimEnd()],
  ['UTF-16', Buffer.from(`\ufeff${PAGE}`, 'utf16le')],
])('a page saved with %s gives the same record', async (_, content) => {
  expect(await parsePage(content)).toEqual(await parsePage(PAGE));
});

test('a page that is not UTF-8 warns, and is not garbled silently', async () => {
  expect((await parsePage(Buffer.from(PAGE, 'latin1'))).warnings).toMatchObject([{ code: 'charset' }]);
});
