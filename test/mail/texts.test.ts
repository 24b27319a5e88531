import { readMail, readMailTexts } from '../../src/mail/mail.ts';
import { mail } from '../support/mail.ts';

const UTF8 = { 'Content-Type': 'text/plain; charset="UTF-8"', 'Content-Transfer-Encoding': '8bit' };

test.each([
  [{}, '', []],
  [{}, '\n\nText =3D <b>more</b>', ['', '', 'Text =3D <b>more</b>']],
  [{ 'Content-Transfer-Encoding': 'quoted-printable' }, 'Text =3D more\n', ['Text = more']],
  [{ 'Content-Transfer-Encoding': 'base64' }, 'VGV4dAo=\n', ['Text']],
  [{ 'Content-Type': 'text/html' }, 'Text <b>more</b>', ['Text more']],
  [UTF8, 'Grüße\n', ['Grüße']],
  [{ 'content-type': 'text/plain;\n\tcharset=iso-8859-1' }, 'ü\n', ['Ã¼']],
  [UTF8, '\ufeffMarked\n', ['Marked']],
  [{}, 'Two\r\nlines\r\n', ['Two', 'lines']],
  [{}, 'A \0 byte\n', ['A \ufffd byte']],
  [{}, 'Text.\n-- \nTo unsubscribe, write to dev@example.org\n', ['Text.']],
  [{}, '-----BEGIN PGP SIGNED MESSAGE-----\nHash: SHA1\n\n- -old\n', ['-old']],
])('with %j, the body %j has the same lines in a snippet as in the mail', async (headers, body, lines) => {
  const raw = mail({ id: 'a@example.org', headers, body });
  const linesOf = (texts) => texts.flatMap((text) => text.lines);
  expect(linesOf(await readMailTexts(raw))).toEqual(lines);
  expect(linesOf((await readMail(raw)).texts)).toEqual(lines);
});
