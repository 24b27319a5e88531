import { execFileSync } from 'node:child_process';
import { Readable } from 'node:stream';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { readMailFile } from '../../src/sources/files/mail-file.ts';
import { mail, patchBody } from '../support/mail.ts';
import { pipermailMail } from '../support/pipermail-site.ts';
import { scratchFolders } from './scratch.ts';

const folderOf = scratchFolders();
const [A, B] = ['a', 'b'].map((name) =>
  mail({ id: `${name}@example.org`, body: `Café.\n${patchBody()}` }).toString(),
);
const SEPARATOR = 'From ada@example.org Mon Mar  2 10:00:00 2020\n';
const joined = (before, after = '\n') => [A, B].map((text) => before + text + after).join('');
const emlx = (text) => `${`${Buffer.byteLength(text)}`.padEnd(10)}\n${text}<?xml version="1.0"?>\n<plist/>\n`;
const MMDF = '\x01\x01\x01\x01\n';

async function read(content, { name = 'file', size = 1e6 } = {}) {
  const bytes = Buffer.from(content);
  const chunks = [];
  for (let at = 0; at < bytes.length; at += size) chunks.push(bytes.subarray(at, at + size));
  const found = [];
  for await (const each of readMailFile(Readable.from(chunks), name))
    found.push('raw' in each ? each.raw.toString() : each);
  return found;
}

test.each([
  ['an mbox with an escaped second separator', joined(`${SEPARATOR}>From - Mon Mar 02 2020 10:00:00\n`)],
  ['an mbox that was wrapped twice', joined(`${SEPARATOR}>${SEPARATOR}>>${SEPARATOR}`)],
  ['an mbox with undated separators', joined(`From \n>${SEPARATOR}`)],
  ['an mbox with CR line ends', joined(SEPARATOR).replaceAll('\n', '\r')],
  ['an mbox in UTF-16', Buffer.from(`\ufeff${joined(SEPARATOR)}`, 'utf16le')],
  ['an mbox in big-endian UTF-16', Buffer.from(`\ufeff${joined(SEPARATOR)}`, 'utf16le').swap16()],
  ['MMDF', joined(MMDF, MMDF)],
  ['MMDF with separators', joined(MMDF + SEPARATOR, MMDF)],
])('reads each mail of %s, in chunks of any size', (_, content) =>
  fc.assert(
    fc.asyncProperty(fc.integer({ min: 1, max: 900 }), async (size) => {
      expect(await read(content, { size })).toEqual([A, B]);
    }),
    { seed: 1, numRuns: 10 },
  ),
);

test('reads an MMDF mailbox whose delimiters fall across chunks', async () => {
  const mails = Array.from({ length: 120 }, (_, at) => `${A}${'x'.repeat(at)}\n`);
  expect(await read(mails.map((text) => MMDF + text + MMDF).join(''), { size: 7 })).toEqual(mails);
});

test('reads on after a mail of nothing but escaped separators', async () => {
  expect((await read(`${SEPARATOR}${'>From x\n'.repeat(2_500_000)}\n${SEPARATOR}${B}\n`)).at(-1)).toBe(B);
});

test('reads a Thunderbird folder whose later separators have no date', async () => {
  const [a, b] = [A, B].map((text) => `X-Mozilla-Status: 0001\n${text}`);
  expect(await read(`From - Mon Mar 02 10:00:00 2020\n${a}\nFrom \n${b}\n`)).toEqual([a, b]);
});

test.each([
  ["Apple Mail's emlx", emlx(A)],
  ['a mail under an escaped separator', `>${SEPARATOR}${A}`],
  ['a mail with CR line ends', A.replaceAll('\n', '\r')],
])('reads %s', async (_, content) => expect(await read(content)).toEqual([A]));

test('says that a partial emlx lacks its attachments', async () => {
  expect(await read(emlx(A), { name: '7.partial.emlx' })).toMatchObject([
    A,
    { skipped: expect.stringContaining('attachments') },
  ]);
});

test.each([
  ['an emlx file that is cut short', emlx(A).slice(0, 200), /emlx file, got \d+/],
  ['Babyl', `BABYL OPTIONS: -*- rmail -*-\nVersion: 5\n\x1f${joined('\f\n0, unseen,,\n', '\x1f')}`, /Babyl/],
  ['a PST file', `!BDN\0\0${A}`, /Outlook/],
  ['a saved HTML page', `<!DOCTYPE html>\n<html><pre>\n${patchBody()}</pre>`, /HTML/],
  ['a saved MHTML page', `From: <Saved by Blink>\nSubject: x\n\n${patchBody()}`, /HTML/],
  ['an RTF file', `{\\rtf1\\ansi\n${patchBody()}}`, /RTF/],
  ['mails between rules', joined('========\n'), /unknown format.*line 2/],
  ['an mbox under a title', `My mail\n${joined(SEPARATOR)}`, /unknown format.*line 3/],
  ['one mail in an unknown wrapper', `#1 begin\n${A}`, /unknown format/],
  ['mails without ids', joined('* * *\n').replace(/^Message-ID.*\n/gm, ''), /unknown format/],
  ['a table of mails', `id,text\n${joined('1,"', '"\n')}`, /unknown format/],
])('refuses %s by name', async (_, content, reason) => {
  expect(await read(content)).toMatchObject([{ origin: 'file', skipped: expect.stringMatching(reason) }]);
});

test.each(['ustar', 'v7'])('refuses a %s tar file whose first name looks like a field', async (format) => {
  const folder = folderOf({ '1.host:2,S': A });
  const tar = execFileSync('tar', ['-c', `--format=${format}`, '-C', folder, '1.host:2,S']);
  expect(await read(gzipSync(tar))).toMatchObject([{ skipped: expect.stringMatching(/unpack a tar/) }]);
});

test.each([
  ['a heading and a forwarded mail', `[PATCH] port: rename\n[Ada]\nSee this:\n\n${A}`],
  ["git's fields under a greeting", `Hi,\n\nFrom: Ada <ada@example.org>\nSubject: port\n\n${patchBody()}`],
])('a page with %s is still a page', async (_, content) => {
  expect(await read(content)).toEqual([expect.stringContaining('x-patchtrail-page-text')]);
});

describe('a pipermail volume', () => {
  const bodyOf = (entry) => entry.slice(entry.indexOf('\n') + 1, -1);
  const delivered = (fields, day = 1, sender = 'max at example.org') =>
    `From ${sender}  Sun Mar ${day} 10:00:00 2020\n${fields}\nFrom: ${sender}\nSubject: Old\n\nText.\n`;

  test.each([
    ['Return-path: <max at example.org>\nReceived: by example.org', ' at '],
    ['X-Spam: no\nReceived: by example.org', ' at '],
    ['Delivered-To: ada at example.org', ' at '],
    ['Return-Path: <max at example.org>', '@'],
    ['Return-Path: <max at example.org>', '在'],
    ['Return-Path: <max at example.org>', ' a bildua '],
  ])('keeps a pasted mail with %j in its reply, where "at" is %j', async (fields, at) => {
    const entries = [pipermailMail('a', { body: `Look.\n\n${delivered(fields)}` }), pipermailMail('b')].map(
      (entry) => entry.replaceAll(' at ', at),
    );
    expect(await read(entries.join(''))).toEqual(entries.map(bodyOf));
  });

  test('whose own mails have whole headers is split at each', async () => {
    const entries = [1, 2].map((day) => `${delivered('Received: by example.org', day)}\n`);
    expect(await read(entries.join(''))).toEqual(entries.map(bodyOf));
  });

  describe.each(['@', ' at '])('where "at" is %j', (at) => {
    const volume = (name, fields = {}) => pipermailMail(name, fields).replaceAll(' at ', at);
    const received = (day, time = '10:00:00 +0000') =>
      `${delivered(`Received: by example.org;\n\t${day} Mar 2020 ${time}`, day, `max${at}example.org`)}\n`;

    test.each([
      ['came later on the same day', [received(2, '12:00:00 +0000'), received(2, '15:00:00 +0000')]],
      ['came days later', [received(9)]],
    ])('is split at delivered mails that %s', async (_, joinedMails) => {
      const entries = [volume('a'), ...joinedMails, volume('b')];
      expect(await read(entries.join(''))).toEqual(entries.map(bodyOf));
    });

    test('keeps a pasted mail whose clock only seems later', async () => {
      const entries = [volume('a', { body: `Look.\n\n${received(2, '18:00:00 +0900')}` }), volume('b')];
      expect(await read(entries.join(''))).toEqual(entries.map(bodyOf));
    });

    // As pipermail's early versions wrote them: with whole headers, and the sender on the next line.
    const early = (day) =>
      `From max${at}example.org  Sat Feb ${day} 10:00:00 2020\nFrom: max${at}example.org\nReceived: by example.org\n\nText.\n\n`;
    const older = [1, 2, 3, 4, 5, 6].map(early);

    test.each([1, 100, 1e6])('is split at each mail of an older mbox, in chunks of %d', async (size) => {
      const entries = [volume('a'), ...older, volume('b'), ...older];
      expect(await read(entries.join(''), { size })).toEqual(entries.map(bodyOf));
    });

    test('keeps an mbox that a reply introduces', async () => {
      const entries = [volume('a', { body: `These mails fail:\n\n${older.join('')}` }), volume('b')];
      expect(await read(entries.join(''))).toEqual(entries.map(bodyOf));
    });
  });

  test('does not swallow a later mbox that was joined to it', async () => {
    const later = [20, 20].map((day) => `${delivered('Received: by example.org', day, 'max@example.org')}\n`);
    const entries = [pipermailMail('a'), ...later];
    expect(await read(entries.join(''))).toEqual(entries.map(bodyOf));
  });
});
