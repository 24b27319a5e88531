import { chmodSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { git, scratchFolders, writeFiles } from './sources/scratch.ts';
import { patchtrail } from './support/cli.ts';
import { mail, mbox, patchBody } from './support/mail.ts';

const folderOf = scratchFolders();
const BASE = {
  'src/port.c': Array.from({ length: 20 }, (_, at) => `int port${at};\n`).join(''),
  'setup.bat': 'echo one\r\necho two\r\n',
  'logo.bin': Buffer.from([0, 1, 2, 255]),
  'old.txt': 'gone\n',
};

function commit(repository, author, message, files = {}) {
  git(writeFiles(repository, files), ['add', '--all']);
  git(repository, ['commit', '--author', author, '--date', '2020-03-02T10:00:00Z', '--message', message]);
}

function baseRepository() {
  const repository = folderOf();
  git(repository, ['init']);
  commit(repository, 'Ada <ada@example.org>', 'Begin', BASE);
  return repository;
}

/** Imports the mail and applies the series of the given ids to a fresh copy of the base. */
async function applyThroughArchive(path, messageIds) {
  const env = { PATCHTRAIL_DATA: folderOf() };
  expect(await patchtrail(['import', '--list', 'dev', path], { env })).toMatchObject({ status: 0 });
  const repository = baseRepository();
  for (const messageId of messageIds) {
    const shown = await patchtrail(['show', messageId, '--am'], { env });
    expect(shown).toMatchObject({ status: 0, stderr: '' });
    git(repository, ['am'], shown.bytes);
  }
  return repository;
}

describe('a series from git format-patch', () => {
  let source;
  beforeAll(() => {
    source = baseRepository();
    const at = (path) => join(source, path);
    renameSync(at('src/port.c'), at('src/pört name.c'));
    commit(source, 'Jörg Müller <jo@example.org>', 'Rename the pört\n\nFrom now on it has a space.', {
      'src/pört name.c': `${BASE['src/port.c']}int last;`,
    });
    commit(source, '山田 太郎 <taro@example.org>', `図を変える ${'and more '.repeat(12)}too`, {
      'logo.bin': Buffer.from([0, 9, 8, 254]),
      'new.bin': Buffer.alloc(300, 0),
    });
    commit(source, "O'Neil, Pat (QA) <pat@example.org>", 'Edit a CRLF file', {
      'setup.bat': 'echo one\r\necho 2\r\n',
    });
    commit(source, 'Ada <ada@example.org>', `Größe ${'图😀 ändern '.repeat(20)}now`, {
      a: 'a\n',
    });
    rmSync(at('old.txt'));
    chmodSync(at('setup.bat'), 0o755);
    commit(source, 'Ada <ada@example.org>', 'Tidy up\n\nSigned-off-by: Ada <ada@example.org>', {
      empty: '',
      'latin1.txt': Buffer.from('café\n', 'latin1'),
    });
  });

  test.each([
    ['sent under a cover', ['--from', '--cover-letter', '-v2'], 1],
    ['sent as attachments', ['--from', '--attach'], 1],
    ['sent singly by its authors', ['--no-numbered'], 5],
  ])('%s gives the same trees, authors and messages', async (_, options, seriesCount) => {
    const patches = folderOf();
    const messageIds = git(source, ['format-patch', '-5', '--thread', '-o', patches, ...options])
      .split('\n', seriesCount)
      .map((path) => /^Message-Id: <(.*)>/im.exec(readFileSync(path, 'utf8'))[1]);
    const history = (repository) => git(repository, ['log', '--format=%T %an <%ae> %at%n%B']);
    expect(history(await applyThroughArchive(patches, messageIds))).toBe(history(source));
  });
});

test('a name with quotes and a title that looks like an encoded word reach git unchanged', async () => {
  const title = 'Decode =?UTF-8?Q?a?= once';
  const subject = `[PATCH] =?UTF-8?B?${Buffer.from(title).toString('base64')}?=`;
  const from = '"Ada \\"the Countess\\" Lovelace" <ada@example.org>';
  const body = patchBody('--- a/old.txt\n+++ b/old.txt\n@@ -1 +1 @@\n-gone\n+back\n');
  const thread = mbox([mail({ id: '1@example.org', from, subject, body })]);
  const repository = await applyThroughArchive(folderOf({ thread }), ['1@example.org']);
  expect(git(repository, ['log', '-1', '--format=%an%n%s'])).toBe(`Ada "the Countess" Lovelace\n${title}\n`);
});

test('a Subversion diff applies with git, and carries the review from its thread', async () => {
  const review = 'Reviewed-by: Grace Hopper <grace@example.org>';
  const change = `Index: src/port.c\n${'='.repeat(67)}
--- src/port.c\t(revision 22)\n+++ src/port.c\t(working copy)
@@ -1,2 +1,2 @@\n-int port0;\n+int first;\n int port1;\n`;
  const thread = mbox([
    mail({ id: '1@example.org', subject: '[PATCH] Rename', body: patchBody(change) }),
    mail({
      id: '2@example.org',
      subject: 'Re: [PATCH] Rename',
      parents: ['1@example.org'],
      from: 'Grace Hopper <grace@example.org>',
      body: review,
    }),
  ]);
  const repository = await applyThroughArchive(folderOf({ thread }), ['1@example.org']);
  expect(git(repository, ['show', 'HEAD:src/port.c'])).toBe(BASE['src/port.c'].replace('port0', 'first'));
  expect(git(repository, ['log', '-1', '--format=%(trailers)']).trim()).toBe(
    `Signed-off-by: Ada Lovelace <ada@example.org>\n${review}`,
  );
});
