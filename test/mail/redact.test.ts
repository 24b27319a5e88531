import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import libqp from 'libqp';
import { Header } from '../../src/mail/header.ts';
import { withLabel } from '../../src/mail/labelled.ts';
import { MAX_UNPACKED_BYTES } from '../../src/mail/limits.ts';
import { readMail } from '../../src/mail/mail.ts';
import { readParts } from '../../src/mail/mime.ts';
import { redactMail } from '../../src/mail/redact.ts';
import { Redactor } from '../../src/mail/redact-text.ts';
import { analyse } from '../../src/patch/analyse.ts';
import { diff, mail, patchBody, TOO_DEEP } from '../support/mail.ts';

const redactor = (...texts) =>
  new Redactor(
    (texts.length > 0 ? texts : ['Jörg K. Müller', 'jm@example.org']).map((text) => ({ id: 1, text })),
  );
const ADDRESS = 'redacted-1@redacted.invalid';
const id = 'a@example.org';
const textOf = async (raw) => (await readMail(raw)).texts.map(({ lines }) => lines.join('\n')).join('\n');

function multipart(...parts) {
  const body = parts.map(([header, content]) => `--b\n${header}\n\n${content}\n`).join('');
  return mail({ id, headers: { 'Content-Type': 'multipart/mixed; boundary=b' }, body: `${body}--b--\n` });
}

test.each([
  ['Jörg Müller wrote', 'Redacted wrote'],
  ['JOERG K. MUELLER, Jorg Muller', 'Redacted, Redacted'],
  ['"Müller, Jörg"', '"Redacted"'],
  ['J\ufffdrg M?ller, JÃ¶rg M&uuml;ller', 'Redacted, Redacted'],
  ['> by Jörg\n> Müller today', '> by Redacted\n>  today'],
  ['joerg.mueller@example.com', 'Redacted@example.com'],
  ['<JM@example.org>, jm at example.org.', `<${ADDRESS}>, ${ADDRESS}.`],
  ['jm(a)example.org jm%40example.org jm [at] example [dot] org', `${ADDRESS} ${ADDRESS} ${ADDRESS}`],
  ['+jm@example.org <12345-1-jm@example.org>', `+${ADDRESS} <12345-1-${ADDRESS}>`],
])('%j becomes %j', (text, expected) => {
  expect(redactor().redact(text)).toBe(expected);
});

test.each([
  'Jörg Müllerstein',
  'Jörg and Müller',
  'ajm@example.org',
  'a.jm@example.org',
  'jm@example.org.uk',
])('%j is someone else', (text) => {
  expect(redactor().finds(text)).toBe(false);
});

test('one word matches only in its own case, and a name without spaces within a sentence', () => {
  expect(redactor('Will', '山田 太郎').redact('Will will ask 山田太郎さん')).toBe(
    'Redacted will ask Redactedさん',
  );
});

test('header fields are redacted however they are encoded, and other people stay as they were', async () => {
  const other = '=?UTF-8?Q?L=C3=B6w=2C_Ann?= <ann@example.org>';
  const raw = mail({
    id,
    from: '=?ISO-8859-1?Q?J=F6rg?= Mueller <jm@example.org>',
    subject: `=?UTF-8?B?${Buffer.from('Grüße an Jörg Müller').toString('base64')}?=`,
    headers: {
      Cc: `${other},\n "Mueller, Joerg" <jm@example.org>`,
      Autocrypt: 'addr=jm@example.org; keydata=AAAA',
    },
  });
  const redacted = await redactMail(raw, redactor());
  const { from, subject, header } = await readMail(redacted);
  expect([from, subject]).toEqual([{ name: 'Redacted', email: ADDRESS }, 'Grüße an Redacted']);
  expect(header.value('cc')).toBe(`${other}, "Redacted" <${ADDRESS}>`);
  expect(redacted.toString()).not.toContain('Autocrypt');
});

test('a patch is redacted in any encoding, keeps its diff, and is left alone the second time', async () => {
  const encoders = {
    '8bit': (bytes) => bytes.toString('latin1'),
    base64: (bytes) => `${bytes.toString('base64').replace(/.{76}/g, '$&\n')}\n`,
    'quoted-printable': (bytes) => libqp.wrap(libqp.encode(bytes), 30).replaceAll('\r', ''),
  };
  const words = fc.array(fc.constantFrom('für', 'the', '\n', '>', 'Jörg', 'Jörg Müller', 'jm@example.org'));
  const charsets = fc.constantFrom<BufferEncoding>('utf-8', 'latin1');
  const encodings = fc.constantFrom(...Object.keys(encoders));
  await fc.assert(
    fc.asyncProperty(words, charsets, encodings, fc.boolean(), async (some, charset, encoding, isPart) => {
      const text = `${some.join(' ')}\n\n${patchBody(diff(), 'Jörg Müller <jm@example.org>')}`;
      const body = encoders[encoding](Buffer.from(text, charset));
      const headers = {
        'Content-Type': `text/plain; charset=${charset}`,
        'Content-Transfer-Encoding': encoding,
      };
      const header = Object.entries(headers).map((field) => field.join(': '));
      const utf8 = isPart ? multipart([header.join('\n'), body]) : mail({ id, headers, body });
      const raw = Buffer.from(utf8.toString(), 'latin1');
      const redacted = await redactMail(raw, redactor());
      expect(await textOf(redacted)).toBe(redactor().redact(await textOf(raw)));
      expect((await analyse(redacted)).sections[0].files).toEqual((await analyse(raw)).sections[0].files);
      expect(await redactMail(redacted, redactor())).toBeUndefined();
    }),
    { seed: 27, numRuns: 60 },
  );
});

test('attached mail and HTML are redacted, a packed patch is taken out, and other files keep their bytes', async () => {
  const base64 = (type, bytes) => [
    `Content-Type: ${type}\nContent-Transfer-Encoding: base64`,
    bytes.toString('base64'),
  ];
  const image = Buffer.from([0x89, 0, 1, 0xff]);
  const inner = mail({
    id: 'b@example.org',
    headers: { 'Content-Transfer-Encoding': 'base64' },
    body: btoa('Joerg Mueller\n'),
  });
  const raw = multipart(
    ['Content-Type: text/plain', 'See below.'],
    ['Content-Type: message/rfc822', inner.toString()],
    base64('text/html; name=a.html', Buffer.from('<b>Jörg&nbsp;Müller</b>')),
    base64('application/gzip; name=a.patch.gz', gzipSync(patchBody(diff(), 'Jörg Müller <jm@example.org>'))),
    base64('image/png; name=joerg-mueller.png', image),
  );
  const redacted = await redactMail(raw, redactor());
  const { attachments } = await readMail(redacted);
  expect(attachments.map(({ bytes }) => bytes.toString('latin1').trim())).toEqual([
    expect.stringMatching(/\nRedacted$/),
    '<b>Redacted</b>',
    expect.stringMatching(/^An attachment was taken out/),
    image.toString('latin1'),
  ]);
  expect(attachments[3].name).toBe('Redacted.png');
});

test("a mail keeps the id that was made from its text, and pipermail's keeps its language", async () => {
  const bare = mail({ body: 'Jörg Müller\n' });
  expect((await readMail(await redactMail(bare, redactor()))).messageId).toBe(
    (await readMail(bare)).messageId,
  );
  const latin = Buffer.from(mail({ id, subject: 'Grüße', body: 'Für Jörg Müller\n' }).toString(), 'latin1');
  const redacted = await redactMail(withLabel(latin, 'iso-8859-1'), redactor());
  expect([(await readMail(redacted)).subject, await textOf(redacted)]).toEqual(['Grüße', 'Für Redacted']);
});

test('a mail that cannot be read is redacted in its bytes', async () => {
  const raw = mail({ id, from: 'jm@example.org', ...TOO_DEEP });
  expect((await redactMail(raw, redactor())).toString()).toContain(`From: ${ADDRESS}`);
});

test('the other addresses beside a name are noted', () => {
  const own = redactor();
  own.redact(
    'Jörg Müller <jm@example.org>, "Jörg Müller" <J@home.example.org>, j at work.example.org (Jörg Müller)',
  );
  expect([...own.otherAddresses]).toEqual(['j@home.example.org', 'j@work.example.org']);
});

test.each(['12345-jm@example.org', 'Mueller'])(
  'the parts stay apart with the boundary %s',
  async (boundary) => {
    const body = `Joerg\n--${boundary}\n\nOne.\n--${boundary}\nContent-Type: text/x-log\n\njm@example.org\n--${boundary}--\n`;
    const raw = mail({ id, headers: { 'Content-Type': `multipart/mixed; boundary="${boundary}"` }, body });
    const redacted = await redactMail(raw, redactor());
    const parts = await readParts(redacted, new Header(redacted));
    expect(parts.map(({ bytes }) => bytes.toString())).toEqual(['One.', ADDRESS]);
    expect(redacted.toString()).not.toContain('jm@');
  },
);

test('a Message-ID that is the bare address spares it nowhere else', async () => {
  const own = redactor();
  const raw = mail({ id: 'jm@example.org', body: 'Ask <jm@example.org>.\n' });
  const redacted = await redactMail(raw, own);
  expect([(await readMail(redacted)).messageId, await textOf(redacted)]).toEqual([
    'jm@example.org',
    `Ask <${ADDRESS}>.`,
  ]);
  expect([own.redact('jm@example.org'), [...own.spared]]).toEqual([ADDRESS, ['jm@example.org']]);
});

test('a mail that is only a header keeps its last field and its id', async () => {
  const raw = Buffer.from('From: jm@example.org\nSubject: Hello\n');
  const { messageId } = await readMail(raw);
  expect(await readMail(await redactMail(raw, redactor()))).toMatchObject({ messageId, subject: 'Hello' });
});

test('a field with a Unicode line break is redacted', async () => {
  const raw = mail({ id, headers: { Cc: 'A\u2028B <jm@example.org>' } });
  expect((await redactMail(raw, redactor())).toString()).toContain(`Cc: A B <${ADDRESS}>`);
});

test("a mail's packed files share one limit, past which the archive does not read them either", async () => {
  const packed = (text) => [
    'Content-Type: application/gzip\nContent-Transfer-Encoding: base64',
    gzipSync(text).toString('base64'),
  ];
  const named = packed(patchBody(diff(), 'Jörg Müller <jm@example.org>'));
  expect(await redactMail(multipart(named), redactor())).toBeDefined();
  expect(
    await redactMail(multipart(packed(Buffer.alloc(MAX_UNPACKED_BYTES - 1)), named), redactor()),
  ).toBeUndefined();
});
