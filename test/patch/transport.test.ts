import { diff, mail, patchBody } from '../support/mail.ts';
import { attachment, counts, multipart, parse } from './parse.ts';

const base64 = (text) => ({
  headers: { 'Content-Transfer-Encoding': 'base64' },
  body: Buffer.from(text).toString('base64'),
});
const quotedPrintable = (body) => ({ headers: { 'Content-Transfer-Encoding': 'quoted-printable' }, body });
const flowed = (body) => ({ headers: { 'Content-Type': 'text/plain; format=flowed' }, body });
const withCrlf = (text) => text.toString().replaceAll('\n', '\r\n');
const NOTE = '\nExplain the change.\n\nSigned-off-by: Ada Lovelace <ada@example.org>';

test.each([
  ['base64', base64(patchBody())],
  ['base64 that seals the CRLF of transport', base64(withCrlf(patchBody()))],
  ['quoted-printable', quotedPrintable(patchBody().replace('num_ports', 'num=5F=\nports'))],
  ['CRLF', Buffer.from(withCrlf(mail({ subject: '[PATCH] x', body: patchBody() })))],
  ['flowed text', flowed(patchBody().replace(/^ /gm, '  ').replace('+int ', '+int \n'))],
  ['text that is only labelled flowed', flowed(patchBody())],
  ['an attachment', multipart(NOTE, attachment('port.patch', diff()))],
  ['an untyped attachment', multipart(NOTE, attachment('port', diff(), 'application/octet-stream'))],
  ['an inline part', multipart(NOTE, `Content-Type: text/x-diff\n\n${diff()}`)],
  ['text beside HTML', multipart(`\n${patchBody()}`, `Content-Type: text/html\n\n<pre>\n${diff()}</pre>`)],
  [
    'a clear-signed body',
    {
      body: `-----BEGIN PGP SIGNED MESSAGE-----\nHash: SHA1\n\n${patchBody().replace(/^-/gm, '- -')}\
-----BEGIN PGP SIGNATURE-----\n\nc2lnbmVk\n-----END PGP SIGNATURE-----\n`,
    },
  ],
])('gives the exact diff from %s', async (_, fields) => {
  expect(await parse(fields)).toMatchObject({
    kind: 'patch',
    patch: { diff: diff(), damage: [], signedOffByAuthor: true },
  });
});

const TO_CRLF_FILE = diff('setup.bat', 'old\r', 'new\r');

test.each([
  ['8bit', { body: patchBody(TO_CRLF_FILE) }],
  ['base64', base64(patchBody(TO_CRLF_FILE))],
  ['quoted-printable', quotedPrintable(patchBody(TO_CRLF_FILE).replaceAll('\r', '=0D'))],
  [
    'quoted-printable over CRLF',
    Buffer.from(withCrlf(mail(quotedPrintable(patchBody(TO_CRLF_FILE).replaceAll('\r', '=0D'))))),
  ],
])('keeps the CRs of a patched file in %s', async (_, fields) => {
  expect((await parse(fields)).patch).toMatchObject({ diff: TO_CRLF_FILE, damage: [] });
});

test('reads every attached diff, and lists the other attachments', async () => {
  const { patch, attachments } = await parse(
    multipart(
      NOTE,
      attachment('1.patch', diff('a.c')),
      attachment('shot.png', '\0png', 'image/png'),
      attachment('2.patch', diff('b.c')),
    ),
  );
  expect(counts(patch)).toEqual(['a.c +1 -1', 'b.c +1 -1']);
  expect(attachments.map(({ name }) => name)).toEqual(['1.patch', 'shot.png', '2.patch']);
});

test('an attached commit gives its own author, title and message', async () => {
  const grace = 'Grace Hopper <grace@example.org>';
  const commit = `From ${'a'.repeat(40)} Mon Sep 17 00:00:00 2001
From: ${grace}\nSubject: [PATCH] port: count ports\n\n${patchBody(diff(), grace)}`;
  const { patch } = await parse(multipart('\nSee the attachment.', attachment('0001.patch', commit)));
  expect(patch).toMatchObject({
    title: 'port: count ports',
    author: { email: 'grace@example.org' },
    message: `Explain the change.\n\nSigned-off-by: ${grace}`,
  });
});

test('decodes a body by its charset', async () => {
  const headers = { 'Content-Type': 'text/plain; charset=iso-8859-1' };
  const change = diff('a.c', 'cafe', 'café');
  const raw = Buffer.from(mail({ headers, body: patchBody(change) }).toString(), 'latin1');
  expect((await parse(raw)).patch.diff).toBe(change);
});
