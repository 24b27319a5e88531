import { diff, patchBody } from '../support/mail.ts';
import { counts, parse } from './parse.ts';

const HUNK = '@@ -1,3 +1,3 @@\n {\n-int tbl_size;\n+int num_ports;\n }\n';
const RULE = '='.repeat(67);
const patchOf = async (change) => (await parse({ body: patchBody(change) })).patch;

const ONE_CHANGE = {
  git: diff(),
  'git without prefixes': `diff --git src/port.c src/port.c\n--- src/port.c\n+++ src/port.c\n${HUNK}`,
  'plain unified': `diff -urN old/src/port.c new/src/port.c
--- old/src/port.c\t2005-04-26 12:00:00.000000000 +0200
+++ new/src/port.c\t2005-04-26 12:30:00.000000000 +0200
${HUNK}`,
  'unified against a backup': `--- src/port.c.orig\n+++ src/port.c\n${HUNK}`,
  quilt: `Index: linux/src/port.c\n${RULE}\n--- linux.orig/src/port.c\n+++ linux/src/port.c\n${HUNK}`,
  Subversion: `Index: src/port.c
${RULE}
--- src/port.c\t(revision 22)
+++ src/port.c\t(working copy)
${HUNK}`,
  CVS: `Index: src/port.c
${RULE}
RCS file: /cvs/src/port.c,v
retrieving revision 1.4
diff -u -r1.4 port.c
--- port.c\t26 Apr 2005 12:00:00 -0000\t1.4
+++ port.c\t26 Apr 2005 12:30:00 -0000
${HUNK}`,
  Mercurial: `diff -r 1a2b3c4d5e6f -r 6f5e4d3c2b1a src/port.c
--- a/src/port.c\tTue Apr 26 12:00:00 2005 +0200
+++ b/src/port.c\tTue Apr 26 12:30:00 2005 +0200
${HUNK}`,
  context: `*** old/src/port.c\tTue Apr 26 12:00:00 2005
--- new/src/port.c\tTue Apr 26 12:30:00 2005
***************
*** 1,3 ****
  {
! int tbl_size;
  }
--- 1,3 ----
  {
! int num_ports;
  }
`,
};

test.each(Object.entries(ONE_CHANGE))('reads a %s diff', async (_, change) => {
  const patch = await patchOf(change);
  expect(counts(patch)).toEqual(['src/port.c +1 -1']);
  expect(patch).toMatchObject({ diff: change, damage: [] });
});

test('one change has one patch id, whichever tool wrote the diff', async () => {
  // git hashes the paths as written, so its own diff without prefixes has another id.
  const { 'git without prefixes': _, ...others } = ONE_CHANGE;
  const patches = await Promise.all(Object.values(others).map(patchOf));
  expect([...new Set(patches.map(({ patchId }) => patchId))]).toEqual([expect.stringMatching(/^\w{40}$/)]);
});

test.each([
  [
    'a rename',
    'diff --git a/a.c b/b.c\nsimilarity index 100%\nrename from a.c\nrename to b.c\n',
    { path: 'b.c', oldPath: 'a.c', change: 'renamed', added: 0 },
  ],
  [
    'a copy with changes',
    `diff --git a/a.c b/b.c\nsimilarity index 80%\ncopy from a.c\ncopy to b.c\n--- a/a.c\n+++ b/b.c\n${HUNK}`,
    { path: 'b.c', oldPath: 'a.c', change: 'copied', added: 1 },
  ],
  [
    'a change of mode',
    'diff --git a/run me b/run me\nold mode 100644\nnew mode 100755\n',
    { path: 'run me', change: 'modified' },
  ],
  [
    'a binary file',
    `diff --git a/dot b/dot\nnew file mode 100644\nindex 0000000..f76dd23
GIT binary patch\nliteral 1\nIcmZPo000310RR91\n\nliteral 0\nHcmV?d00001\n\n`,
    { path: 'dot', change: 'added', binary: true },
  ],
  [
    'an empty new file',
    'diff --git a/empty b/empty\nnew file mode 100644\nindex 0000000..e69de29\n',
    { path: 'empty', change: 'added', added: 0 },
  ],
  [
    'a deletion',
    'diff --git a/a.c b/a.c\ndeleted file mode 100644\n--- a/a.c\n+++ /dev/null\n@@ -1 +0,0 @@\n-gone\n',
    { path: 'a.c', change: 'deleted', removed: 1 },
  ],
  [
    'a quoted path',
    String.raw`diff --git "a/caf\303\251\t.c" "b/caf\303\251\t.c"
--- "a/caf\303\251\t.c"
+++ "b/caf\303\251\t.c"
${HUNK}`,
    { path: 'café\t.c' },
  ],
  [
    'no final newline',
    '--- a/a.c\n+++ b/a.c\n@@ -1 +1 @@\n-a\n\\ No newline at end of file\n+b\n\\ No newline at end of file\n',
    { path: 'a.c', added: 1, removed: 1 },
  ],
  [
    'changed lines that look like a header',
    '--- a/a.sql\n+++ b/a.sql\n@@ -1,2 +1,2 @@\n--- old\n+++ new\n end\n',
    { path: 'a.sql', added: 1, removed: 1 },
  ],
  [
    'a binary file of Subversion',
    `Index: dot.png\n${RULE}\nCannot display: file marked as a binary type.\nsvn:mime-type = image/png\n`,
    { path: 'dot.png', binary: true },
  ],
])('reads %s', async (_, change, file) => {
  const patch = await patchOf(`${change}-- \n2.39.5\n`);
  expect(patch).toMatchObject({ files: [file], diff: change, damage: [] });
});

test('keeps the top folder when only the old side lies in a copy of the tree', async () => {
  const { patch } = await parse({ body: '--- orig/src/a.c\n+++ src/a.c\n@@ -1 +1 @@\n-a\n+b\n' });
  expect(counts(patch)).toEqual(['src/a.c +1 -1']);
});

test('a file that quilt adds loses the top folder, as the changed ones do', async () => {
  const header = `Index: tree/src/a.c\n${'='.repeat(67)}\n--- /dev/null\n+++ tree/src/a.c\n`;
  expect(counts((await parse({ body: `${header}@@ -0,0 +1 @@\n+a\n` })).patch)).toEqual(['src/a.c +1 -0']);
});
