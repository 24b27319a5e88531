import { gzipSync } from 'node:zlib';
import { MAX_LINES, MAX_UNPACKED_BYTES } from '../../src/mail/limits.ts';
import { readMail } from '../../src/mail/mail.ts';
import { readSection } from '../../src/patch/section.ts';
import { diff, mail, patchBody } from '../support/mail.ts';
import { attachment, multipart, parse } from './parse.ts';

/** The output of `diff()`, through bzip2. */
const BZIP2 =
  'QlpoOTFBWSZTWQZUiJwAADBfgAgQQA/9CEAAAAC/p95aIAB1DVPU0DE0Gmj1AND1ASpppJ5MofqNTQABspOfxtEay3TPrpS0M6ZSeRRiAmSMRHqPfOsQxDnmCXkS2tUChIzEQNabPD2RjKBhWAgHvlX3e6Gqc1a17Uk5rjk1C0QuO4CwDCsq+0UIYvF6bMD+LuSKcKEgDKkROA==';
const BINARY = 'application/octet-stream';
const attached = (...args: [any, any, any?]) => multipart('\nSee the file.', attachment(...args));
const codes = ({ warnings }) => warnings.map(({ code }) => code);
const inner = mail({
  from: 'Grace <grace@example.org>',
  subject: '[PATCH] port: count',
  headers: { Received: 'by example.org', 'Content-Transfer-Encoding': 'base64' },
  body: Buffer.from(patchBody()).toString('base64'),
}).toString();

function uuencode(bytes) {
  const alphabet = 'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/';
  const letter = (value) => String.fromCharCode(value > 0 ? 32 + value : 96);
  let text = 'begin 644 port.patch\n';
  for (let at = 0; at < bytes.length; at += 45) {
    const line = bytes.subarray(at, at + 45);
    text += `${letter(line.length)}${line.toString('base64').replace(/./g, (each) => letter(alphabet.indexOf(each)))}\n`;
  }
  return `${text}\`\nend\n`;
}

test.each([
  ['gzipped', attached('port.patch.gz', gzipSync(diff()), 'application/x-gzip')],
  ['in bzip2', attached('port.patch.bz2', Buffer.from(BZIP2, 'base64'), BINARY)],
  ['uuencoded', { body: `Here.\n\n${uuencode(Buffer.from(diff()))}` }],
  ['gzipped and uuencoded', { body: uuencode(gzipSync(diff())) }],
  ['in UTF-16', attached('port', Buffer.from(`\ufeff${diff().replaceAll('\n', '\r\n')}`, 'utf16le'), BINARY)],
  [
    'in big-endian UTF-16',
    attached('port', Buffer.from(diff(), 'utf16le').swap16(), 'text/plain; charset=utf-16be'),
  ],
  ['behind a byte-order mark', attached('port.patch', `\ufeff${diff()}`)],
  ['indented', { body: `Why.\n\n${diff().replace(/^(?=.)/gm, '\t')}` }],
])('reads a patch that is %s', async (_, fields) => {
  expect(await parse(fields)).toMatchObject({ patch: { diff: diff(), damage: [] }, warnings: [] });
});

test.each([
  ['as a mail', `Content-Type: message/rfc822\n\n${inner}`],
  ['as a saved file', attachment('port.eml', inner, BINARY)],
])('an encoded patch that is attached %s keeps its author', async (_, part) => {
  expect((await parse(multipart('\nForwarded.', part))).patch).toMatchObject({
    diff: diff(),
    title: 'port: count',
    author: { email: 'grace@example.org' },
  });
});

test.each([
  ['port.patch.xz', Buffer.from('\xfd7zXZ\0', 'latin1'), ['left-packed']],
  ['port.zip', Buffer.from('PK\x03\x04\0'), ['left-packed']],
  ['port.tar.gz', gzipSync(`${'port.patch'.padEnd(257, '\0')}ustar\0`), ['left-packed']],
  ['notes.odt', Buffer.from('PK\x03\x04\0'), []],
])('%s is not opened, and has the warnings %j', async (name, bytes, expected) => {
  expect(codes(await parse(attached(name, bytes, BINARY)))).toEqual(expected);
});

test('each indented diff loses its own indentation', async () => {
  const indented = (path, indent) => diff(path).replace(/^(?=.)/gm, indent);
  const body = `Why.\n\n${indented('a.c', '  ')}\nand\n\n${indented('b.c', '    ')}\n${indented('c.c', '\t')}`;
  const { patch } = await parse({ body });
  expect(patch.files.map(({ path }) => path)).toEqual(['a.c', 'b.c', 'c.c']);
  expect(patch.damage).toEqual([]);
});

test('an indented diff in a reply is only cited', async () => {
  const body = patchBody().replace(/^(?=.)/gm, '  ');
  expect((await parse({ subject: 'Re: [PATCH] port: rename', body })).kind).toBe('reply');
});

test.each([
  [
    'plain',
    {
      body: `Topics\n\n${'-'.repeat(70)}\n\nMessage: 1\n${inner}\n${'-'.repeat(30)}\n`,
    },
  ],
  [
    'MIME',
    {
      ...multipart(`\n${inner}`, `\n${inner}`),
      headers: { 'Content-Type': 'multipart/digest; boundary=edge' },
    },
  ],
])('a %s digest is no patch', async (_, fields) => {
  const record = await parse({ ...fields, subject: 'Resumen de Dev, Vol 1' });
  expect(record).toMatchObject({ kind: 'other', patch: null, trailers: [], warnings: [{ code: 'digest' }] });
});

test.each([
  ['utf-8', 'latin1', ['charset']],
  ['us-ascii', 'utf8', ['charset']],
  ['iso-8859-1', 'utf8', ['charset']],
  ['iso-8859-1', 'latin1', []],
  ['utf-8', 'utf8', []],
])('text labelled %s and written in %s has the warnings %j', async (label, encoding: any, expected) => {
  const bytes = Buffer.from('Zoë M', encoding);
  expect(codes(await parse(attached('a.txt', bytes, `text/plain; charset=${label}`)))).toEqual(expected);
  expect(codes(await parse({ subject: `=?${label}?b?${bytes.toString('base64')}?=` }))).toEqual(expected);
});

test('prose with delsp=yes is joined', async () => {
  const headers = { 'Content-Type': 'text/plain; format=flowed; delsp=yes' };
  const { texts } = await readMail(mail({ headers, body: 'A long wo \nrd.\n' }));
  expect(readSection(texts[0], false).lines).toEqual(['A long word.']);
});

test.each([' #v10', ' - v10', ' (version 10)', ', take 10'])(
  'a title that ends in "%s" has a version',
  async (end) => {
    const { patch } = await parse({ subject: `[PATCH] port: rename${end}`, body: patchBody() });
    expect(patch).toMatchObject({ title: 'port: rename', version: 10 });
  },
);

test('reads the trailers that name an earlier patch', async () => {
  const body = 'Supersedes: <1@example.org>\nOriginal-patch-by: A <a@example.org>\nBased-on-patch-by: B\n';
  const { trailers } = await parse({ body });
  expect(trailers.map(({ key }) => key)).toEqual(['Supersedes', 'Original-patch-by', 'Based-on-patch-by']);
});

describe('costly mail', () => {
  test('compressed files share one limit', async () => {
    const half = attachment('a.gz', gzipSync(Buffer.alloc(MAX_UNPACKED_BYTES / 2 + 1)), BINARY);
    const record = await parse(multipart(`\n${patchBody()}`, half, half, half));
    expect(record).toMatchObject({ kind: 'patch', warnings: [{ code: 'left-packed' }] });
  });

  test.each([
    ['damaged', gzipSync(diff()).subarray(0, 20)],
    ['too large', gzipSync(Buffer.alloc(MAX_UNPACKED_BYTES + 1))],
  ])('a log that is %s does not hide the patch after it, unless there are many', async (_, bytes) => {
    const [log, patch] = [bytes, gzipSync(diff())].map((each) => attachment('a.gz', each, BINARY));
    const record = await parse(multipart('\nSee the files.', log, patch));
    expect(record).toMatchObject({ patch: { diff: diff() }, warnings: [{ code: 'left-packed' }] });
    expect((await parse(multipart('\nSee the files.', log, log, log, patch))).patch).toBeNull();
  });

  test('too many lines are refused', async () => {
    await expect(parse({ body: '\n'.repeat(MAX_LINES) + diff() })).rejects.toThrow(
      'more lines than the limit',
    );
  });

  test('deeply quoted HTML is read without its quote marks', async () => {
    const body = '<blockquote>'.repeat(900) + 'x<br>'.repeat(100);
    const { texts } = await readMail(mail({ headers: { 'Content-Type': 'text/html' }, body }));
    expect(texts[0].lines).toEqual(Array(100).fill('x'));
  });
});
