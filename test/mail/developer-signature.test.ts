import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { isSignedBy, readDeveloperSignatures } from '../../src/mail/developer-signature.ts';
import { createSigner } from '../support/patatt.ts';
import { base64, BODY, FROM, MISREAD_SHAPES, SHAPES, written } from './signed-shapes.ts';

const FOOTER = '\n-- \nMailing list info: https://lists.example.org/listinfo/dev\n';
const folder = mkdtempSync(join(tmpdir(), 'signature-'));
afterAll(() => rmSync(folder, { recursive: true }));
const ada = createSigner(folder, 'ada@example.org');
const grace = createSigner(folder, 'grace@example.org');
const signed = ada.sign(written({})).toString('latin1');
const header = signed.slice(0, signed.indexOf('\n\n') + 1);

const read = (mail) => readDeveloperSignatures(Buffer.from(mail, 'latin1'));

async function verdict(mail) {
  const signature = (await read(mail)).find((each) => isSignedBy(each, ada.key));
  if (!signature) return 'fails';
  return signature.hasUnsignedText ? 'has more' : 'passes';
}

const inParts = (...parts) =>
  `${header}Content-Type: multipart/mixed; boundary=B\n\n${parts.map((part) => `--B\n${part}\n`).join('')}--B--\n`;

test.each(Object.entries(SHAPES))('verifies %s that patatt signed', async (_, shape) => {
  const signatures = await read(ada.sign(written(shape)));
  expect(signatures).toMatchObject([
    { identity: 'ada@example.org', key: ada.key, isIntact: true, hasUnsignedText: false },
  ]);
  expect([ada, grace].map(({ key }) => isSignedBy(signatures[0], key))).toEqual([true, false]);
});

test.each(Object.entries(MISREAD_SHAPES))('verifies %s, but not all that it shows', async (_, shape) => {
  expect(await verdict(ada.sign(written(shape)))).toBe('has more');
});

test.each([
  ['CRLF', signed.replaceAll('\n', '\r\n')],
  ['a tag and a footer', signed.replace('Subject: ', '$&[dev] ') + FOOTER],
  ['base64', `${header}Content-Transfer-Encoding: base64\n\n${base64(BODY + FOOTER)}`],
  ['a footer in a part of its own', inParts(`\n${BODY}`, `\n${FOOTER}`)],
  [
    'a relay',
    signed.replace(FROM, `Ada Lovelace via B4 Relay <relay@example.org>\nX-Original-From: ${FROM}`),
  ],
  [
    'a list that rewrites From',
    signed.replace(FROM, `Ada Lovelace via dev <dev@example.org>\nReply-To: ${FROM}`),
  ],
])('a signature survives %s', async (_, mail) => {
  expect(await read(mail)).toMatchObject([{ identity: 'ada@example.org', key: ada.key }]);
  expect(await verdict(mail)).toBe('passes');
});

test.each([
  ['text at the end', `${signed}Acked-by: Eve <eve@example.org>\n`],
  ['text before a footer', `${signed}More\n${FOOTER}`],
  ['a part after a footer', inParts(`\n${BODY}${FOOTER}`, '\nMore')],
  ['a part that git skips', inParts(`\n${BODY}--B--x\nMore`)],
  ['a second From', `From: Eve <eve@example.org>\n${signed}`],
  ['a second Subject', `Subject: other\n${signed}`],
  ['a second Message-ID', `Message-ID: <2@example.org>\n${signed}`],
  ['text under a date in the body', `${header}\nDate: today\n More\n\n${BODY}`],
  ['text in a prefix in the body', `${header}\nSubject: [More] port: reset it\n\n${BODY}`],
  ['another subject', `${header.replace('reset it', 'other')}\nSubject: port: reset it\n\n${BODY}`],
  ['a label as UTF-16', `${header}Content-Type: text/plain; charset=utf-16\n\n${BODY}`],
  ['a label as HTML', `${header}Content-Type: text/html\n\n${BODY}`],
])('notices %s', async (_, mail) => {
  expect(await verdict(mail)).toBe('has more');
});

test('an original sender does not vouch for a From that readers see', async () => {
  expect(await verdict(signed.replace(FROM, `Eve <eve@example.org>\nX-Original-From: ${FROM}`))).toBe(
    'fails',
  );
});

test('gives each signer their own key', async () => {
  const fields = /^X-Developer-.*?\n(?=\n)/ms.exec(grace.sign(written({})).toString())[0];
  const signatures = await read(fields + signed);
  expect(signatures.map((each) => [each.identity, each.key, isSignedBy(each, each.key)])).toEqual([
    ['grace@example.org', grace.key, true],
    ['ada@example.org', ada.key, true],
  ]);
});

test('a changed byte fails', async () => {
  const places = [FROM, 'port: reset it', '<1@example.org>', BODY.trimEnd(), /t=\d+/.exec(signed)[0]].flatMap(
    (text) => Array.from(text, (_, at) => signed.indexOf(text) + at),
  );
  const [from, to] = [signed.indexOf(' b=') + 3, signed.indexOf('\nX-Developer-Key')];
  const changes = fc.tuple(
    fc.oneof(fc.constantFrom(...places), fc.integer({ min: from, max: to - 1 })),
    fc.constantFrom(...'abcXYZ019'.split('')),
  );
  await fc.assert(
    fc.asyncProperty(changes, async ([at, byte]) => {
      fc.pre(signed[at] !== byte);
      expect(await verdict(signed.slice(0, at) + byte + signed.slice(at + 1))).toBe('fails');
    }),
    { seed: 1, numRuns: 500 },
  );
});

test('a malformed signature or key is no error', async () => {
  const tags = [
    'l=-1',
    'l=x',
    'l=1e99',
    'h=',
    'h=from:subject',
    'b=',
    'b=!',
    'bh',
    'i=\xff',
    '=?x?b?=?=',
    '',
  ];
  await fc.assert(
    fc.asyncProperty(fc.array(fc.constantFrom(...tags)), async (chosen) => {
      const mail = written({ fields: `X-Developer-Signature: a=ed25519-sha256; ${chosen.join(';')}\n` });
      expect(await read(mail)).toMatchObject([{ key: null, isIntact: false }]);
    }),
    { seed: 1 },
  );
  const [signature] = await read(signed);
  for (const key of ['', 'not a key', ada.key.slice(4), btoa('\xff'.repeat(32))])
    expect(isSignedBy(signature, key)).toBe(false);
});

test('reads only the first few signatures, and only those of ed25519', async () => {
  expect(await read(written({}))).toEqual([]);
  expect(await read(signed.replace('ed25519-sha256', 'openpgp-sha256'))).toEqual([]);
  expect(await read('X-Developer-Signature: a=ed25519-sha256\n'.repeat(50) + signed)).toHaveLength(4);
});
