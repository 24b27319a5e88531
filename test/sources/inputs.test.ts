import { rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { Inputs } from '../../src/sources/files/inputs.ts';
import { mail, mbox } from '../support/mail.ts';
import { git, scratchFolders, writeFiles } from './scratch.ts';

const folderOf = scratchFolders();
const [A, B, C] = ['a', 'b', 'c'].map((name) => mail({ id: `${name}@example.org` }).toString());
const SEPARATOR = 'From ada@example.org Mon Mar  2 10:00:00 2020\n';
const asMbox = (...mails) => mbox(mails.map((text) => Buffer.from(text)));

/** Each mail as text, and each skipped file as it is reported. */
async function read(path) {
  const found = [];
  for await (const each of await Inputs.find([path])) found.push('raw' in each ? each.raw.toString() : each);
  return found;
}
const readFile = (content) => read(folderOf({ file: content }));

test.each([
  ['an mbox', asMbox(A, B), [A, B]],
  ['a gzipped mbox', gzipSync(asMbox(A, B)), [A, B]],
  ['gzip files joined', Buffer.concat([gzipSync(asMbox(A)), gzipSync(asMbox(B))]), [A, B]],
  ['an mbox under a byte-order mark', `\ufeff\n${asMbox(A, B).toString()}`, [A, B]],
  ['mboxo', `${SEPARATOR}${A}>From here\n\n${SEPARATOR}${B}\n`, [`${A}From here\n`, B]],
  ['mboxrd', `${SEPARATOR}${A}>>From here\n\n${SEPARATOR}${B}\n`, [`${A}>From here\n`, B]],
  ['a single mail', A, [A]],
])('reads %s, whatever the file is called', async (_, content, mails) => {
  expect(await readFile(content)).toEqual(mails);
});

test('reads an mbox saved with CRLF', async () => {
  const withCrlf = (text) => text.toString().replaceAll('\n', '\r\n');
  expect(await readFile(withCrlf(asMbox(A, B)))).toEqual([A, B].map(withCrlf));
});

test('does not split a pipermail archive at the From lines that it leaves in bodies', async () => {
  const separator = 'From ada at example.org  Mon Mar  2 10:00:00 2020\n';
  const first = `${A}\nFrom what I see:\nNote: none\n\nFrom ${'a'.repeat(40)} Mon Sep 17 00:00:00 2001\n${C}`;
  expect(await readFile(`${separator}${first}\n${separator}${B}\n`)).toEqual([first, B]);
});

test("reads a Maildir and its subfolders, but not the server's files or half-written mail", async () => {
  const files = { 'cur/1:2,S': A, 'new/2': B, 'tmp/3': C, 'dovecot-uidlist': '3 V1', '.Old/cur/4': C };
  expect(await read(folderOf(files))).toEqual([C, A, B]);
});

test('reads a folder of mixed kinds once, though a link leads back up', async () => {
  const folder = folderOf({ '1.eml': A, 'months/2.txt.gz': gzipSync(asMbox(B)), 'z.mbox': asMbox(C) });
  symlinkSync(folder, join(folder, 'months/up'));
  expect(await read(folder)).toEqual([A, B, C]);
});

test.each([
  ['Milk\nBread\n', /expected an mbox, mail or archive page/],
  ['# Settings\n[server]\nport = 1\n', /expected an mbox, mail or archive page/],
  ['\n', /empty/],
  ['PK\x03\x04\0\0', /unpack a tar, zip/],
])('skips the file %j with its name and the reason', async (content, reason) => {
  const folder = folderOf({ 'a.txt': content, 'b.eml': B });
  expect(await read(folder)).toEqual([
    { origin: join(folder, 'a.txt'), skipped: expect.stringMatching(reason) },
    B,
  ]);
});

test('progress counts the mail that is done, and not what was read ahead', async () => {
  const inputs = await Inputs.find([folderOf({ 'all.mbox': asMbox(A, B, C, A) })]);
  for await (const found of inputs) expect(found).toHaveProperty('raw');
  expect([1, 4].map((mails) => inputs.shareOf(mails))).toEqual([0.25, 1]);
});

test('reports a gzip file that breaks off as a failure', async () => {
  expect((await readFile(gzipSync(asMbox(A, B)).subarray(0, -20))).at(-1)).toMatchObject({
    skipped: expect.stringContaining('unexpected end of file'),
    failed: true,
  });
});

describe('a public-inbox v2 epoch', () => {
  /** Each entry is one commit, whose tree holds only that file. */
  function inbox(...commits) {
    const folder = writeFiles(folderOf(), { 'git/0.git/description': '' });
    const epoch = join(folder, 'git/0.git');
    git(epoch, ['init', '--bare']);
    const stream = commits.map(
      ([name, text]) => `commit refs/heads/master\ncommitter A <a@example.org> 0 +0000\ndata 0
deleteall\nM 100644 inline ${name}\ndata ${text.length}\n${text}\n`,
    );
    git(epoch, ['fast-import'], stream.join(''));
    return { folder, epoch };
  }

  test('gives its mails oldest first, without those withdrawn', async () => {
    const { folder } = inbox(['m', C], ['m', B], ['d', B], ['m', A]);
    expect(await read(folder)).toEqual([C, A]);
  });

  test('reports a missing blob and goes on', async () => {
    const { epoch } = inbox(['m', A], ['m', B], ['m', C]);
    const blob = git(epoch, ['hash-object', '--stdin'], B).trim();
    rmSync(join(epoch, 'objects', blob.slice(0, 2), blob.slice(2)));
    const missing = { origin: `${epoch}, blob ${blob}`, skipped: 'the repository lacks this blob' };
    expect(await read(epoch)).toEqual([A, missing, C]);
  });

  test('is told apart from a repository of code', async () => {
    expect(await read(inbox(['main.c', 'int x;']).epoch)).toMatchObject([
      { skipped: expect.stringContaining('expected a public-inbox v2 epoch') },
    ]);
  });
});
