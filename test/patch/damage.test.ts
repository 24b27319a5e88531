import { diff, patchBody } from '../support/mail.ts';
import { counts, parse } from './parse.ts';

const PIPERMAIL = 'ada at example.org (Ada Lovelace)';
const SOUND = `--- a/port.c
+++ b/port.c
@@ -1,6 +1,7 @@
 int open_port(void)
 {
-\treturn 0;
+\tlog_message(LOG_DEBUG, "opening the port with the settings that we have", settings);
+\treturn 1;
 }
${' '}
 int close_port(void);
`;
const patchOf = async (change, from?) => (await parse({ from, body: patchBody(change) })).patch;

test.each([
  ['lost indentation', SOUND.replace(/^ /gm, '').replaceAll('\t', ''), 'whitespace'],
  ['lost indentation and blank lines', SOUND.replace(/^ \n?/gm, ''), 'whitespace'],
  ['a wrapped line', SOUND.replace('settings that', 'settings\nthat'), 'wrapped'],
  ['a wrapped file header', SOUND.replace('a/port.c', 'a/port.c\t2005-04-26\n12:00:00 +0200'), 'wrapped'],
  ['non-breaking spaces', SOUND.replace(/^ /gm, '\u00a0'), 'nbsp'],
  ['non-breaking spaces in its headers too', SOUND.replaceAll(' ', '\u00a0'), 'nbsp'],
  ['non-breaking spaces in added lines alone', SOUND.replaceAll('+\t', '+\u00a0\u00a0 '), 'nbsp'],
  ['a blank line after each line', SOUND.replace(/\n(?!$)/g, '\n\n'), 'whitespace'],
  ['changes beyond the counts of the last hunk', SOUND.replace('-1,6 +1,7', '-1,3 +1,3'), 'malformed'],
  ['a lost end', SOUND.slice(0, SOUND.indexOf(' }')), 'truncated'],
  ['counts that are too low', `${SOUND.replace('-1,6 +1,7', '-1,3 +1,2')}@@ -20 +21 @@\n x\n`, 'malformed'],
])('reports %s, and still counts the changed lines', async (_, change, damage) => {
  const patch = await patchOf(change);
  expect(patch).toMatchObject({ damage: [damage], diff: change });
  expect(counts(patch)).toEqual(['port.c +2 -1']);
});

test('a patch that was only wrapped keeps its patch id, and a truncated one has none', async () => {
  const { patchId } = await patchOf(SOUND);
  expect((await patchOf(SOUND.replace('settings that', 'settings\nthat'))).patchId).toBe(patchId);
  expect((await patchOf(SOUND.slice(0, SOUND.indexOf(' }')))).patchId).toBeNull();
});

test('recovers files whose git headers were reflowed like paragraphs', async () => {
  const sound = diff('a.c') + diff('b.c');
  const refilled = sound.replace(/\n(?=index|---|\+\+\+|@@)/g, ' ').replace(/ (?=b\/)/g, '\n');
  const { files, patchId } = await patchOf(sound);
  expect(await patchOf(refilled)).toMatchObject({ damage: ['wrapped'], diff: refilled, files, patchId });
});

test('a hunk that lost a blank line before a signature is not called truncated', async () => {
  expect((await patchOf(`${SOUND.replace('\n \n', '\n')}--\n2.6.2\n`)).damage).toEqual(['whitespace']);
});

test('a damaged file does not hide the next one', async () => {
  const patch = await patchOf(SOUND.replace(' {\n', '') + SOUND.replaceAll('port.c', 'next.c'));
  expect(counts(patch)).toEqual(['port.c +2 -1', 'next.c +2 -1']);
  expect(patch.damage).toEqual(['whitespace']);
});

test.each([
  ['an address', 'MODULE_AUTHOR("ada@example.org");'],
  ['a device tree node', 'can@300 {'],
])('reports and undoes " at " in %s', async (_, line) => {
  const original = await patchOf(diff('a.c', 'x', line));
  const spelled = await patchOf(diff('a.c', 'x', line.replace('@', ' at ')), PIPERMAIL);
  expect(spelled).toMatchObject({ damage: ['obfuscated'], patchId: original.patchId });
});

test.each([
  ['as git wrote it', SOUND, undefined],
  ['whose blank context line lost its space', SOUND.replace('\n \n', '\n\n'), undefined],
  ['followed by prose and a list', `${SOUND}\nWhat is left:\n- tests\n+ docs\n`, undefined],
  ['that adds a non-breaking space', diff('a.txt', '1 km', '1\u00a0km'), undefined],
  ['that spells an address on purpose', diff('AUTHORS', 'x', 'ada at example.org'), undefined],
  ['with a plain "at" in pipermail', diff('a.c', 'x', '/* look at main.c, fixed at 2.6.31 */'), PIPERMAIL],
])('does not flag a patch %s', async (_, change, from) => {
  expect((await patchOf(change, from)).damage).toEqual([]);
});

test('records a scrubbed attachment with its name and URL', async () => {
  const url = 'https://example.org/pipermail/dev/attachment.bin';
  const { attachments, patch } = await parse({
    from: PIPERMAIL,
    body: `See the patch.
-------------- next part --------------
A non-text attachment was scrubbed...
Name: port.patch
Type: text/x-patch
Size: 512 bytes
Desc: not available
URL: <${url}>
`,
  });
  expect(attachments).toEqual([{ name: 'port.patch', type: 'text/x-patch', size: 512, url, scrubbed: true }]);
  expect(patch).toBeNull();
});

const NEW_FILE = 'diff --git a/n.c b/n.c\nnew file mode 100644\nindex 0000000..1111111\n';

test('joins a wrapped last line, which leaves the counts right', async () => {
  const sound = `${NEW_FILE}--- /dev/null\n+++ b/n.c\n@@ -0,0 +1 @@\n+${'word '.repeat(14)}end\n${diff()}`;
  const { patchId } = await patchOf(sound);
  expect(await patchOf(sound.replace(' end', '\nend'))).toMatchObject({ damage: ['wrapped'], patchId });
});

test.each([
  ['before the content of a new file', NEW_FILE, 'n.c +0 -0'],
  ['inside binary data', `${NEW_FILE}GIT binary patch\nliteral 500\nzcmV-;0Eqv\n`, 'n.c +0 -0'],
  ["just above git's signature", `${diff('n.c').replace('-1,3', '-1,4')}-- \n2.20.1\n`, 'n.c +1 -1'],
])('reports a truncated %s', async (_, change, count) => {
  const patch = await patchOf(change);
  expect(patch.damage).toEqual(['truncated']);
  expect(counts(patch)).toEqual([count]);
});
