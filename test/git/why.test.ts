import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { askCheckout, askCheckoutFirst } from '../../src/archive/why/checkout.ts';
import { toQuestion } from '../../src/archive/why/locate.ts';
import { explain } from '../../src/archive/why/why.ts';
import { COUNTED, discussCounting, LINE } from '../support/discussed.ts';
import { port, source, withLines } from '../support/landing.ts';
import { mail, patchBody } from '../support/mail.ts';
import { useServedProject } from '../support/served-project.ts';

const project = useServedProject();
const LATER = { author: 'Max Maintainer <max@example.org>', date: '2020-09-01T00:00:00Z' };
const json = async (path, init?) => (await project.get(`/api/v1${path}`, init)).json();
const why = (query) => json(`/why?${new URLSearchParams(query)}`);
const inCheckout = async (typed, folder = project.repo.folder) =>
  explain(project.store, await askCheckout(folder, toQuestion(typed)), {});

async function land(options = { publish: true }) {
  const { mails, ...landed } = discussCounting(project.repo);
  await project.add(mails);
  await project.sync(undefined, options);
  return landed;
}

test('a line leads to its commit, every revision, the remarks on it, the edits and the fixes', async () => {
  const { commit } = await land();
  const answer = await why({ list: 'dev', path: 'src/port.c', line: LINE });
  expect(answer).toMatchObject({
    commit,
    messageId: 'v2@example.org',
    location: { text: ['\t\tp->tx_packets[0]++;'] },
    revisions: [{ messageId: 'v1@example.org' }, { messageId: 'v2@example.org' }],
    reviewers: [{ key: 'Reviewed-by', email: 'grace@example.org' }],
    remarks: [{ text: 'Use the increment operator, as the others do.', mark: 'changed' }],
    fixedBy: [{ messageId: 'fix@example.org' }],
    guesses: [],
    discussion: { total: 5, next: null },
  });
  expect(answer.edits).toContain('p->tx_packets[5]--');
  expect((await why({ path: 'port.c', line: LINE + 4 })).remarks).toEqual([]);
  expect(await why({ commit: commit.slice(0, 8) })).toMatchObject({
    messageId: 'v2@example.org',
    discussion: answer.discussion,
  });
  expect(await why({ path: 'src/port.c', line: `${LINE - 1}-${LINE + 2}` })).toMatchObject({
    commit,
    lines: [LINE, LINE + 1, LINE + 2],
    others: [{ title: 'Start', lines: [LINE - 1], messageId: null }],
  });
});

test('it looks through a new indentation, a new wrapping and a move to another file, but not through a copy', async () => {
  const { commit, text } = await land();
  const lines = text.match(/(?:\t\tp->tx_packets.*\n)+/)[0];
  const wrapped = lines.replaceAll('\t\t', '    ').replace('[0]++', '[0]\n\t++');
  const { repo } = project;
  const reformatted = repo.commit('Reformat', port(text.replace(lines, wrapped)), LATER);
  const moved = repo.commit(
    'Move',
    { ...port(source()), 'lib/count.c': `void count(void)\n{\n${wrapped}}\n` },
    LATER,
  );
  const copied = repo.commit('Copy', { 'lib/again.c': `void again(void)\n{\n${wrapped}}\n` }, LATER);
  await project.sync();
  expect(await why({ path: 'lib/count.c', line: 4 })).toMatchObject({
    commit,
    passed: [
      { commit: moved, how: 'moved' },
      { commit: reformatted, how: 'reformatted' },
    ],
    remarks: [{ messageId: 'remark@example.org' }],
  });
  expect(await why({ path: 'lib/again.c', line: 3 })).toMatchObject({ commit: copied, passed: [] });
  expect(await why({ commit: reformatted, path: 'src/port.c', line: LINE })).toMatchObject({ commit });
});

test('a commit without a mail gets the patches that added the same line, as a guess', async () => {
  const line = '\t\twarn_about_stalled_queue(p, "no room");\n';
  const withWarning = (text) => text.replace('\t\tlog_1(p);\n', `$&${line}`);
  await project.add([project.patch('stall', 'port: warn', port(withWarning(withLines('stalls', 30))))]);
  project.repo.commit('Assorted work', port(withWarning(withLines('other', 30, source(), 4))), {
    ...LATER,
    date: '2023-01-01T00:00:00Z',
  });
  await project.sync(undefined, { publish: true });
  expect(await why({ path: 'src/port.c', line: 20 })).toMatchObject({
    messageId: null,
    guesses: [{ messageId: 'stall@example.org' }],
  });
  expect(await project.text('/dev/?q=src/port.c:20')).toContain('This is a guess');
});

test('an unpublished repository is not quoted, and another branch cannot be asked about', async () => {
  const { commit } = await land({ publish: false });
  const { repo } = project;
  const notice = repo.commit('Add a notice\n\nIt is embargoed.', { NOTICE: 'It is embargoed.\n' }, LATER);
  repo.git(['checkout', '--quiet', '-b', 'secret']);
  const secret = repo.commit('Secret', { SECRET: 'Secret.\n' });
  repo.git(['checkout', '--quiet', 'main']);
  await project.sync();
  expect(await why({ path: 'NOTICE', line: 1 })).toMatchObject({
    commit: notice,
    location: { text: null },
    message: null,
  });
  expect(JSON.stringify(await why({ commit }))).not.toContain('[5]--');
  for (const about of ['NOTICE:1', notice])
    expect(await project.text(`/dev/_/why?about=${about}`)).not.toContain('embargoed');
  for (const query of [
    { commit: secret },
    { commit: secret, path: 'SECRET', line: 1 },
    { path: 'SECRET', line: 1 },
  ])
    expect((await why(query)).error.status).toBe(404);
});

test('a bad question gets its cause', async () => {
  expect((await why({ path: 'src/port.c', line: 1 })).error.message).toContain('no repository is linked');
  project.repo.commit('Add another', { 'old/port.c': 'int old;\n' });
  await land();
  const questions: any[] = [
    [{}, 'got neither'],
    [{ path: 'src/port.c' }, 'expected a path, and a line'],
    [{ path: 'src/port.c', line: '9999' }, 'expected a line up to 77'],
    [{ path: 'src/port.c', line: '0' }, 'a line from 1 on'],
    [{ path: 'src/port.c', line: '1-500' }, 'at most 200 lines'],
    [{ path: '../port.c', line: '1' }, 'from the top of the repository'],
    [{ path: 'port.c', line: '1' }, '2 files end in port.c'],
    [{ path: '--help', line: '1' }, 'has no file --help'],
    [{ path: 'src', line: '1' }, 'has no file src'],
    [{ commit: 'main' }, 'at least 7 hex digits'],
    [{ commit: 'abcdef1234' }, 'no linked repository has the commit'],
  ];
  for (const [query, cause] of questions) expect((await why(query)).error.message).toContain(cause);
});

test("a checkout's own lines and commits are traced, with no repository linked", async () => {
  const { mails, commit, text } = discussCounting(project.repo);
  await project.add(mails);
  writeFileSync(join(project.repo.folder, 'src/port.c'), `// Not committed.\n${text}`);
  const folder = join(project.repo.folder, 'src/deep');
  mkdirSync(folder);
  const found = { commit, messageId: 'v2@example.org', revisions: [{ version: 1 }, { version: 2 }] };
  for (const path of ['../port.c', 'src/port.c'])
    expect(await inCheckout(`${path}:${LINE + 1}`, folder)).toMatchObject({
      ...found,
      remarks: [{ mark: 'changed' }],
    });
  expect(await inCheckout('HEAD')).toMatchObject(found);
  await expect(inCheckout('src/port.c:1')).rejects.toThrow('not committed');
  expect(await askCheckout(folder, toQuestion('lib/none.c:1'))).toBeUndefined();
});

test("a file that git does not track is not taken for the linked branch's", async () => {
  await land();
  writeFileSync(join(project.repo.folder, 'port.c'), 'int mine;\n');
  await expect(askCheckoutFirst(project.store, project.repo.folder, toQuestion('port.c:1'))).rejects.toThrow(
    'git does not track a file port.c',
  );
});

test("a shallow clone's last commit is not taken for the one that wrote a line", async () => {
  const { commit, text } = await land();
  const { repo, store } = project;
  repo.commit('Add a comment', port(`// Ports.\n${text}`), LATER);
  const folder = `${repo.folder}-shallow`;
  repo.git(['clone', '--quiet', '--depth=1', `file://${repo.folder}`, folder]);
  writeFileSync(join(folder, 'src/port.c'), `// Not committed.\n// Ports.\n${text}`);
  const ask = async () =>
    explain(store, await askCheckoutFirst(store, folder, toQuestion(`src/port.c:${LINE + 2}`)), {});
  await expect(ask()).rejects.toThrow('shallow clone');
  await project.sync();
  expect(await ask()).toMatchObject({ commit, lines: [LINE + 2], remarks: [{ mark: 'changed' }] });
});

test('a patch that names the commit in its message is listed, unless as its base, with a Fixes trailer, or superseded', async () => {
  const { commit } = await land();
  const naming = (id, words) =>
    mail({
      id: `${id}@example.org`,
      subject: `[PATCH] port: ${id}`,
      body: `${words}\n\n${patchBody(project.diffOf({ [`${id}.c`]: `int ${id};\n` }))}`,
    });
  await project.add([
    naming('repair', `Since commit ${commit.slice(0, 10)} the port hangs.`),
    naming('again', `Commit ${commit.slice(0, 10)} is at fault.`),
    mail({
      id: 'again2@example.org',
      date: '1 Jan 2021 10:00:00 +0000',
      parents: ['again@example.org'],
      subject: '[PATCH v2] port: again',
      body: patchBody(project.diffOf({ 'again.c': 'int again;\n' })),
    }),
    naming('based', `base-commit: ${commit}`),
    naming('other', `See ${commit.slice(0, 7)}${commit[7] === '0' ? '1' : '0'}000.`),
  ]);
  expect((await why({ commit })).namedBy).toMatchObject([{ messageId: 'repair@example.org' }]);
  expect(await project.text(`/dev/_/why?about=${commit}`)).toMatch(/Named by.*port: repair/s);
});

test('the queue is narrowed to a file, a folder or a function', async () => {
  await land();
  const keysOf = async (query) =>
    (await json(`/queue?${new URLSearchParams(query)}`)).items.map(({ key }) => key);
  for (const query of [{ path: 'src/port.c' }, { path: './src/' }, { path: 'port.c', function: 'port_4' }])
    expect(await keysOf(query)).toEqual(['fix@example.org']);
  for (const query of [
    { path: 'lib/port.c' },
    { function: 'port_2' },
    { path: 'src/port.c', q: 'from:grace' },
  ])
    expect(await keysOf(query)).toEqual([]);
});

test('a diff finds what was proposed before, with what became of it', async () => {
  const diff = project.diffOf(port(withLines('tx_packets', 4)));
  const rival = mail({
    id: 'rival@example.org',
    from: 'Bo <bo@example.org>',
    subject: '[PATCH] statistics',
    body: patchBody(project.diffOf(port(COUNTED.replace('[1]', '[7]')))),
  });
  const { commit } = await land();
  const post = (body) =>
    json('/similar', {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify(body),
    });
  for (const text of [diff, diff.replaceAll('\n', '\r\n')])
    expect((await post({ diff: text })).items).toMatchObject([
      { messageId: 'v2@example.org', similarity: 67, outcome: { state: 'accepted', commit } },
    ]);
  expect((await post({ diff: project.diffOf({ 'lib/new.c': 'int never_seen_before;\n' }) })).items).toEqual(
    [],
  );
  expect((await post({ diff: 'Words.' })).error.message).toContain('expected a diff');
  await project.add([rival]);
  expect((await json('/messages/v1@example.org/similar')).items).toMatchObject([
    { messageId: 'rival@example.org' },
  ]);
});
