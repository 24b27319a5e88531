import fc from 'fast-check';
import { git, scratchFolders } from '../sources/scratch.ts';
import { mail } from '../support/mail.ts';
import { parse } from './parse.ts';

const folderOf = scratchFolders();
const line = fc.constantFrom(
  'int a;',
  '\tb();',
  '',
  ' ',
  'dos\r',
  'café',
  '-- ',
  '++ b/f',
  '@@ -1 +1 @@',
  '\f',
);
const content = fc.oneof(
  { arbitrary: fc.array(line, { maxLength: 30, size: 'max' }).map((lines) => lines.join('\n')), weight: 5 },
  fc.constantFrom('\0one', '\0two', 'moved\n'.repeat(9)),
);
const tree = fc.dictionary(
  fc.constantFrom('a.c', 'src/b.c', 'two words', 'café.txt', 'z'),
  fc.record({ mode: fc.constantFrom('100644', '100644', '100755'), content }),
);

function commitOf(files: Record<string, any>) {
  const entries = Object.entries(files).map(
    ([path, { mode, content }]) =>
      `M ${mode} inline ${path}\ndata ${Buffer.byteLength(content)}\n${content}\n`,
  );
  return `commit refs/heads/main\ncommitter A <a@example.org> 0 +0000\ndata 0\ndeleteall\n${entries.join('')}\n`;
}

test('the patch id of a random commit is the one that git gives', async () => {
  const repository = folderOf();
  git(repository, ['init']);
  git(repository, ['fast-import'], fc.sample(tree, { seed: 2005, numRuns: 300 }).map(commitOf).join(''));
  const log = git(repository, ['log', '--patch', '--binary', '-M', '--format=commit %H', 'main']);
  const expected = git(repository, ['patch-id', '--stable'], log).trim().split('\n');

  const found = [];
  for (const entry of log.split(/^commit /m).slice(1)) {
    const { patch } = await parse(mail({ body: entry.slice(entry.indexOf('\n')) }));
    if (patch) found.push([patch.patchId, entry.split('\n')[0], ...patch.damage].join(' '));
  }
  expect(expected.length).toBeGreaterThan(250);
  expect(found).toEqual(expected);
});
