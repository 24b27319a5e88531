// What must not leave a linked repository.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { workOnBacklog } from '../../src/archive/bases/backlog.ts';
import { requireMail } from '../../src/archive/read/mail.ts';
import { repairPatch } from '../../src/archive/repair/repair.ts';
import { commitUrlOf, isPublicUrl } from '../../src/archive/repositories/publishing.ts';
import { toPacketLine } from '../../src/git/serve/request.ts';
import { BEFORE, port, source, withLines } from '../support/landing.ts';
import { mail, patchBody } from '../support/mail.ts';
import { useServedProject } from '../support/served-project.ts';

const project = useServedProject();
const SECRET = 'embargoed_until_tuesday';
const CHANGE = port(withLines('tx', 3));
const idOf = (name) => project.repo.git(['rev-parse', name]).trim();

/** Publishes the main branch of a repository that also has a secret one. */
async function publishBesideSecret(mails = () => []) {
  const { repo } = project;
  const patch = project.patch('tx', 'port: count', CHANGE);
  repo.git(['checkout', '--quiet', '-b', 'embargo']);
  repo.commit('Mend the hole', { 'src/hole.c': `int ${SECRET};\n` }, BEFORE);
  repo.gitSteps([
    ['tag', '-a', '-m', SECRET, 'fix'],
    ['tag', '-a', '-m', SECRET, 'v1', 'main'],
    ['checkout', '--quiet', 'main'],
  ]);
  await project.add([patch, ...mails()]);
  await project.sync(undefined, { publish: true });
  await workOnBacklog(project.store);
}

async function ask(lines, headers = {}) {
  const body = lines.map((line) => (/^000\d$/.test(line) ? line : toPacketLine(`${line}\n`))).join('');
  const init = { method: 'POST', headers: { 'git-protocol': 'version=2', ...headers }, body };
  const response = await project.get('/dev/_/series.git/git-upload-pack', init);
  return { status: response.status, text: Buffer.from(await response.arrayBuffer()).toString('latin1') };
}
const askToFetch = async (...lines) => (await ask(['command=fetch', '0001', ...lines, '0000'])).text;

test('no object outside the linked branch and the series can be fetched', async () => {
  await publishBesideSecret();
  const outside = ['embargo', 'embargo^{tree}', 'embargo:src/hole.c', 'fix', 'v1'].map(idOf);
  for (const id of [...outside, '1'.repeat(40)]) {
    await expect(project.git('fetch', project.gitUrl, id)).rejects.toThrow(
      `${id} is no commit of a linked branch`,
    );
    const { text } = await ask([`want ${id}`, '0000', 'done'], { 'git-protocol': 'version=0' });
    expect(text).toMatch(/^\w{4}ERR /);
  }
  for (const want of [outside[0].toUpperCase(), `${outside[0]}x`])
    expect((await ask(['command=fetch', '0001', `want ${want}`, 'done', '0000'])).status).toBe(400);
  expect((await ask(['command=object-info', '0001', 'size', `oid ${outside[2]}`, '0000'])).status).toBe(400);

  await project.git('fetch', '--tags', project.gitUrl, 'refs/*:refs/all/*');
  const objects = await project.git('cat-file', '--batch-all-objects', '--batch');
  expect(objects).toContain('p->tx[2]++');
  expect(objects).not.toContain(SECRET);
  for (const path of [
    'HEAD',
    'info/refs',
    'objects/info/alternates',
    `objects/${outside[2].replace(/../, '$&/')}`,
  ])
    expect((await project.get(`/dev/_/series.git/${path}`)).status).toBeGreaterThanOrEqual(403);
});

test('a client cannot learn whether the repository has a commit by claiming to have it', async () => {
  await publishBesideSecret();
  const want = `want ${(await project.series('tx')).git.commit}`;
  expect(await askToFetch(want, `have ${idOf('main')}`)).toContain(`ACK ${idOf('main')}`);
  expect(await askToFetch(want, `have ${idOf('embargo')}`)).toBe(
    await askToFetch(want, `have ${'1'.repeat(40)}`),
  );
});

test('a mail cannot reach another branch, by declaring its base or by naming a blob', async () => {
  await publishBesideSecret(() => [
    mail({
      id: 'based@example.org',
      subject: '[PATCH] a: one',
      body: `${patchBody(project.diffOf({ 'a.c': 'int a;\n' }))}\nbase-commit: ${idOf('embargo')}\n`,
    }),
    mail({
      id: 'blob@example.org',
      subject: '[PATCH] b: two',
      body: patchBody(
        `diff --git a/b b/b\nnew file mode 100644\nindex ${'0'.repeat(40)}..${idOf('embargo:src/hole.c')}\nBinary files /dev/null and b/b differ\n`,
      ),
    }),
  ]);
  expect(await project.series('based')).toMatchObject({ base: { evidence: 'declared' }, git: null });
  expect(await project.series('blob')).toMatchObject({ git: null });
  for (const id of ['based', 'blob']) {
    await expect(project.git('fetch', project.gitUrl, `refs/series/${id}@example.org/base`)).rejects.toThrow(
      "couldn't find",
    );
    expect((await project.get(`/api/v1/messages/${id}@example.org/files/0/after`)).status).toBe(404);
  }
});

test('a push is refused, and the linked repository is not written to', async () => {
  await publishBesideSecret();
  const files = () => readdirSync(join(project.repo.folder, '.git'), { recursive: true });
  const before = files();
  await project.git('fetch', project.gitUrl, 'refs/series/tx@example.org/head');
  await expect(project.git('push', project.gitUrl, 'FETCH_HEAD:refs/heads/main')).rejects.toThrow(
    'read-only',
  );
  expect(
    (await project.get('/dev/_/series.git/git-receive-pack', { method: 'POST', body: '0000' })).status,
  ).toBe(403);
  expect(files()).toEqual(before);
});

test('a request that is malformed or too large gets a clear refusal', async () => {
  await publishBesideSecret();
  const post = async (body, headers = {}) => {
    const response = await project.get('/dev/_/series.git/git-upload-pack', {
      method: 'POST',
      body,
      headers,
    });
    return `${response.status} ${await response.text()}`;
  };
  expect(await post('00ffwant')).toMatch(/^400 expected a packet/);
  expect(await post(gzipSync('0000'.repeat(1e6)), { 'content-encoding': 'gzip' })).toMatch(
    /^400 .*at most 1048576 bytes/,
  );
  const many = Array.from({ length: 101 }, (_, at) => `ref-prefix refs/series/${at}@example.org/head`);
  expect((await ask(['command=ls-refs', '0001', ...many, '0000'])).text).toContain(
    'ERR expected the refs of at most 100 series',
  );
});

test("an unpublished repository's files are served nowhere, until the operator allows it and after they take that back", async () => {
  const text = `// ${SECRET}\n${source()}`;
  project.repo.commit('Add a notice', port(text), BEFORE);
  const change = port(withLines('tx', 8, text));
  const spaced = patchBody(project.diffOf(port(withLines('rx', 2, text, 4)))).replaceAll('\t', '    ');
  await project.add([
    project.patch('tx', 'port: count', change),
    mail({ id: 'rx@example.org', subject: '[PATCH] rx: other', body: spaced }),
  ]);
  project.repo.commit('port: count', port(withLines(SECRET, 1, change['src/port.c'])));
  const views = (id) => [
    ...[
      '',
      '?file=1&context=all',
      'files/1/before',
      'files/1/after',
      'series/',
      'T/',
      'repair/',
      'repaired.mbox',
      'series.mbox',
    ].map((view) => `/dev/${id}@example.org/${view}`),
    ...['', '/files/0/before', '/files/0/after', '/repair'].map(
      (view) => `/api/v1/messages/${id}@example.org${view}`,
    ),
    `/api/v1/series/${id}@example.org`,
  ];
  async function leaking() {
    const found = [];
    for (const path of ['tx', 'rx'].flatMap(views))
      if ((await project.text(path)).includes(SECRET)) found.push(path);
    return found;
  }
  const fetchSeries = () => project.git('fetch', project.gitUrl, 'refs/series/tx@example.org/head');
  async function expectNothing() {
    expect(await leaking()).toEqual([]);
    expect(await project.series('tx')).toMatchObject({
      state: 'accepted',
      base: { evidence: 'blobs' },
      git: null,
    });
    await expect(fetchSeries()).rejects.toThrow('repo add --publish');
    for (const view of ['', 'series/'])
      expect(await project.text(`/dev/tx@example.org/${view}`)).toContain('repo add --publish');
  }
  await project.sync();
  await expectNothing();
  expect(await project.text('/dev/tx@example.org/')).toContain(
    '1 line of a repository that is not published',
  );
  await project.sync(undefined, { publish: true });
  expect(await leaking()).toHaveLength(6);
  await fetchSeries();
  await project.sync(undefined, { publish: false });
  await expectNothing();
});

test.each([
  ['a path', '/srv/project.git'],
  ['a file', 'file:///srv/project.git'],
  ['ssh', 'git@git.example.org:project.git'],
  ['a login', 'https://token@git.example.org/project.git'],
  ['this host', 'http://127.0.0.1:1/project.git'],
  ['a name in a private network', 'https://git.example.org/project.git'],
])('%s is not public', async (_, path) => {
  const resolve = async () => [{ address: '10.1.2.3', family: 4 }];
  expect(await isPublicUrl({ path, ref: 'HEAD' }, { resolve })).toBe(false);
});

test('a commit id links to the forge that the operator names, or that a public URL shows', async () => {
  await project.add([project.patch('tx', 'port: count', CHANGE)]);
  const [base, landed] = [idOf('main'), project.repo.commit('port: count', CHANGE)];
  await expect(project.sync(undefined, { commitUrl: 'javascript:alert({})' })).rejects.toThrow(
    'http or https URL',
  );
  await project.sync(undefined, { commitUrl: 'https://git.example.org/c?id={}' });
  expect(await project.text('/dev/tx@example.org/')).toContain(
    `href="https://git.example.org/c?id=${landed}"`,
  );
  expect(await project.text('/dev/tx@example.org/series/')).toContain(
    `href="https://git.example.org/c?id=${base}"`,
  );
  const link: any = { path: 'https://github.com/example/project.git', commit_url: null };
  expect(commitUrlOf({ ...link, is_public: 1 })).toBe('https://github.com/example/project/commit/{}');
  expect(commitUrlOf({ ...link, is_public: 0 })).toBeNull();
});

test('a file of another branch does not stay at hand after a declared base was tried there', async () => {
  const adds = (blob) =>
    `diff --git a/src/hole.c b/src/hole.c\nnew file mode 100644\nindex ${'0'.repeat(40)}..${blob}\nBinary files /dev/null and b/src/hole.c differ\n`;
  await publishBesideSecret(() => [
    mail({
      id: 'both@example.org',
      subject: '[PATCH] hole: add',
      body: `${patchBody(adds(idOf('embargo:src/hole.c')))}\nbase-commit: ${idOf('embargo')}\n`,
    }),
  ]);
  expect(await project.text('/api/v1/messages/both@example.org/files/0/after')).not.toContain(SECRET);
  expect(await project.series('both')).toMatchObject({ base: null, git: null });
});

test('what a force-push took from the branch is served no longer', async () => {
  const { repo } = project;
  const start = idOf('main');
  const leaked = repo.commit('Add a key', { 'key.txt': `${SECRET}\n` }, BEFORE);
  const body = `${patchBody(project.diffOf({ 'key.txt': `${SECRET}\n`, 'a.c': 'int a;\n' }))}\nbase-commit: ${leaked}\n`;
  await project.add([mail({ id: 'a@example.org', subject: '[PATCH] a: add', body })]);
  await project.sync(undefined, { publish: true });
  const { git } = await project.series('a');
  repo.gitSteps([
    ['branch', 'kept'],
    ['reset', '--quiet', '--hard', start],
  ]);
  await project.sync();
  for (const id of [git.commit, leaked, git.ref, git.baseRef])
    await expect(project.git('fetch', project.gitUrl, id)).rejects.toThrow(/is no commit|couldn't find/);
  expect(await project.series('a')).toMatchObject({ git: null });
});

test('only the operator can repair against a commit of another branch', async () => {
  await publishBesideSecret();
  const row = await requireMail(project.store.read, 'tx@example.org');
  const repair = (name, isLinkedOnly) => repairPatch(project.store, { row, base: idOf(name), isLinkedOnly });
  await expect(repair('embargo', true)).rejects.toThrow('no linked repository has the commit');
  expect(await repair('main', true)).toMatchObject({ baseSource: 'given' });
  expect(await repair('embargo', false)).toMatchObject({ baseSource: 'given' });
});
