import { mkdirSync, existsSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { createToken } from '../../src/archive/access/tokens.ts';
import { removeMail } from '../../src/archive/admin/remove.ts';
import { workOnBacklog } from '../../src/archive/bases/backlog.ts';
import { CLOSED_REFS, expireRefs } from '../../src/archive/bases/expire-refs.ts';
import { requireBase } from '../../src/archive/bases/on-demand.ts';
import { requireMail } from '../../src/archive/read/mail.ts';
import { messageIdOfRef, refFolderOf } from '../../src/archive/settle/series-ref.ts';
import { BEFORE, port, source, withLines } from '../support/landing.ts';
import { mail, patchBody } from '../support/mail.ts';
import { useServedProject } from '../support/served-project.ts';

const project = useServedProject();
const publish = () => project.sync(undefined, { publish: true });
const CHANGE = port(withLines('tx', 3));
const review = (id) =>
  mail({
    id: 'review@example.org',
    from: 'Grace Hopper <grace@example.org>',
    subject: 'Re: [PATCH] port: count',
    parents: [`${id}@example.org`],
    body: 'Reviewed-by: Grace Hopper <grace@example.org>\n',
  });
const fetched = async (ref, ...options) => {
  await project.git(...options, 'fetch', '--quiet', project.gitUrl, ref);
  return project.git('rev-parse', 'FETCH_HEAD');
};
const listed = async () => (await project.git('ls-remote', project.gitUrl)).match(/refs\/series\/.*/g) ?? [];
const packs = () =>
  readdirSync(join(project.store.dataFolder, 'series'), { recursive: true }).filter((name) =>
    /\.(?:pack|idx)$/.test(String(name)),
  );

/** What real `git am` makes of the series' mbox, with the committer that the manual names. */
async function applied(id) {
  const { base } = await project.series(id);
  const mbox = await (
    await project.get(`/dev/${id}@example.org/series.mbox?dependencies=true`)
  ).arrayBuffer();
  const { client, repo } = project;
  client.gitSteps([
    ['fetch', '--quiet', repo.folder],
    ['checkout', '--quiet', '--force', '--detach', base.commit],
  ]);
  client.git(['am', '--quiet'], {
    input: Buffer.from(mbox),
    GIT_COMMITTER_NAME: 'patchtrail',
    GIT_COMMITTER_EMAIL: 'patchtrail@patchtrail.invalid',
    GIT_COMMITTER_DATE: `@${client.git(['log', '-1', '--format=%ct']).trim()} +0000`,
  });
  return client.git(['rev-parse', 'HEAD']).trim();
}

test('a ref has the very commits that git am makes, in both versions of the protocol', async () => {
  const { repo } = project;
  const start = repo.git(['rev-parse', 'HEAD']).trim();
  repo.git(['mv', 'lib/link.c', 'lib/länk "2".c']);
  repo.git(['update-index', '--chmod=+x', 'src/port.c']);
  const moves = repo.gitSteps([
    ['diff', '--cached', '-M'],
    ['reset', '--quiet', '--hard'],
  ]);
  const adds = project.diffOf({ 'data/table.bin': '\0\x01\x02', 'dos.txt': 'one\r\ntwo\r\n' });
  const part = (at, diff, fields = {}) =>
    mail({
      id: `p${at}@example.org`,
      subject: `[PATCH ${at}/2] step  ${at} für alle`,
      parents: at > 1 ? ['p1@example.org'] : [],
      body: patchBody(diff),
      ...fields,
    });
  const encoded = {
    headers: { 'Content-Transfer-Encoding': 'base64' },
    body: `${Buffer.from(`Two.  \n\n\n\n# Kept.\n---\n${adds}`).toString('base64')}\n`,
  };
  await project.add([
    part(1, moves, { from: '"Ada Löw, Jr." <ada@example.org>' }),
    part(2, adds, encoded),
    review('p2'),
  ]);
  await publish();

  const { git } = await project.series('p2');
  expect(git).toMatchObject({ url: project.gitUrl, ref: 'refs/series/p1@example.org/head' });
  expect(await fetched(git.ref, '-c', 'protocol.version=0')).toBe(git.commit);
  expect(await fetched(git.ref)).toBe(git.commit);
  expect(await fetched(git.baseRef)).toBe(start);
  expect(await fetched('refs/series/p2@example.org/head')).toBe(git.commit);
  await project.git('fsck', '--no-dangling');
  expect(await project.git('log', '-1', '--format=%b', git.commit)).toContain('Reviewed-by: Grace');
  expect(await applied('p1')).toBe(git.commit);
});

test('an open series has its ref with its base, and it follows the reviews and the removal of mail', async () => {
  await publish();
  await project.add([project.patch('tx', 'port: count', CHANGE)], 'dev', true);
  await workOnBacklog(project.store);
  const [{ data }] = (await (await project.get('/api/v1/events?type=series.base_found')).json()).items;
  expect(data.git).toEqual((await (await project.get('/api/v1/queue')).json()).items[0].git);
  expect(await listed()).toEqual(
    ['base', 'head', 'latest'].map((name) => `refs/series/tx@example.org/${name}`),
  );
  expect(await fetched(data.git.commit)).toBe(data.git.commit);

  await project.add([review('tx')], 'dev', true);
  const reviewed = await fetched(data.git.ref);
  expect(reviewed).not.toBe(data.git.commit);
  expect(await applied('tx')).toBe(reviewed);

  await removeMail(project.store, ['review@example.org']);
  expect(packs()).toEqual([]);
  expect(await fetched(data.git.ref)).toBe(data.git.commit);
  await removeMail(project.store, ['tx@example.org']);
  expect([await listed(), packs()]).toEqual([[], []]);
  await expect(fetched(data.git.ref)).rejects.toThrow("couldn't find remote ref");
});

test('a closed revision is made when git asks for it, expires, and is made again with the same id', async () => {
  const second = { subject: '[PATCH v2] port: count', date: '3 Mar 2020 10:00:00 +0000' };
  await project.add([
    project.patch('v1', 'port: count', CHANGE),
    project.patch('v2', '', port(withLines('tx', 4)), second),
  ]);
  await publish();
  await workOnBacklog(project.store);
  expect((await listed()).join()).not.toContain('v1@');

  const first = await fetched('refs/series/v1@example.org/head');
  const latest = await fetched('refs/series/v1@example.org/latest');
  expect(latest).toBe((await project.series('v2')).git.commit);
  expect(await project.git('range-diff', '--creation-factor=100', `${first}^!`, `${latest}^!`)).toContain(
    'p->tx[3]++',
  );
  expect(await project.text('/dev/v2@example.org/series/')).toMatch(
    new RegExp(`git range-diff \\w+\\.\\.${first} \\w+\\.\\.${latest}`),
  );
  expect(await listed()).toHaveLength(6);

  await expireRefs(project.store, Date.now() + CLOSED_REFS.KEPT_MS + 1000);
  expect(await listed()).toHaveLength(3);
  rmSync(join(project.store.dataFolder, 'series'), { recursive: true });
  expect(await listed()).toHaveLength(3);
  expect(await fetched('refs/series/v1@example.org/head')).toBe(first);
});

test('the ref of a series holds the dependencies that have not landed', async () => {
  const needed = project.patch('tx', 'port: count', CHANGE);
  const start = project.repo.git(['rev-parse', 'HEAD']).trim();
  project.repo.commit('Unpublished', CHANGE);
  const body = `Based-on: <tx@example.org>\n\n${patchBody(project.diffOf(port(withLines('rx', 2, CHANGE['src/port.c']))))}`;
  project.repo.git(['reset', '--quiet', '--hard', start]);
  await project.add([needed, mail({ id: 'rx@example.org', subject: '[PATCH] link: other work', body })]);
  await publish();
  expect(await fetched('refs/series/rx@example.org/head')).toBe(await applied('rx'));
  expect(await project.git('rev-list', '--count', `${start}..HEAD`)).toBe('2');

  // A reader who has no time to wait gets no ref rather than one with the removed mail.
  await removeMail(project.store, ['tx@example.org']);
  const { series } = await requireMail(project.store.read, 'rx@example.org');
  expect((await requireBase(project.store, series, 0)).result.head).toBeNull();
  expect(packs()).toEqual([]);
});

test('a series has its base where no commits can be kept, and its ref once they can', async () => {
  const folder = join(project.store.dataFolder, 'series');
  mkdirSync(project.store.dataFolder, { recursive: true });
  // Permissions would not stop root.
  writeFileSync(folder, '');
  await project.add([project.patch('tx', 'port: count', CHANGE)]);
  await publish();
  await workOnBacklog(project.store);
  expect(await project.series('tx')).toMatchObject({ base: { evidence: 'blobs' }, applies: true, git: null });
  rmSync(folder);
  expect(await fetched('refs/series/tx@example.org/head')).toBe(await applied('tx'));
});

test('each commit of a mail that has several shows the files of its own step', async () => {
  const { repo } = project;
  const start = repo.git(['rev-parse', 'HEAD']).trim();
  const [first, second] = [CHANGE['src/port.c'], withLines('rx', 2, CHANGE['src/port.c'], 4)];
  repo.commit('One', port(first));
  repo.commit('Two', port(second));
  const both = repo.git(['format-patch', '--stdout', start]);
  repo.git(['reset', '--quiet', '--hard', start]);
  const headers = { 'Content-Transfer-Encoding': 'base64' };
  const body = `${Buffer.from(`Two steps.\n\n${both}`).toString('base64')}\n`;
  await project.add([mail({ id: 'two@example.org', subject: '[PATCH] port: count', headers, body })]);
  await publish();
  const files = [];
  for (const view of ['0/before', '0/after', '1/before', '1/after'])
    files.push(await project.text(`/api/v1/messages/two@example.org/files/${view}`));
  expect(files).toEqual([source(), first, first, second]);
});

test('a repository that uses SHA-256 is served at an address of its own', async () => {
  for (const each of [project.repo, project.client]) {
    rmSync(join(each.folder, '.git'), { recursive: true });
    each.git(['init', '--quiet', '--initial-branch=main', '--object-format=sha256']);
  }
  project.repo.commit('Start', port(source()), BEFORE);
  await project.add([project.patch('tx', 'port: count', CHANGE)]);
  await publish();
  const { git } = await project.series('tx');
  expect(git.url).toBe(`${project.url}/dev/_/series-sha256.git`);
  project.gitUrl = git.url;
  expect(await fetched(git.ref, '-c', 'protocol.version=0')).toBe(git.commit);
  expect(await fetched(git.ref)).toBe(await applied('tx'));
});

test('a mail without a date has the same commit at any time', async () => {
  await project.add([project.patch('tx', 'port: count', CHANGE, { date: null })]);
  await publish();
  expect(
    await project.git('log', '-1', '--format=%at', await fetched('refs/series/tx@example.org/head')),
  ).toBe('0');
});

test('a private archive asks git for its token', async () => {
  await project.add([project.patch('tx', 'port: count', CHANGE)]);
  await publish();
  await project.serve({ PATCHTRAIL_PRIVATE: 'yes' });
  const ref = 'refs/series/tx@example.org/head';
  await expect(fetched(ref)).rejects.toThrow('could not read Username');
  expect(
    (await project.get('/dev/_/series.git/git-upload-pack', { method: 'POST', body: '0000' })).status,
  ).toBe(401);
  const { token } = await createToken(project.store, 'ci', ['read']);
  const commit = await fetched(ref, '-c', `http.extraHeader=Authorization: Bearer ${token}`);
  project.gitUrl = project.gitUrl.replace('//', `//ci:${token}@`);
  expect(await fetched(ref)).toBe(commit);
});

test('a shallow clone is served, and a fetch with a depth', async () => {
  project.repo.commit('More', { NOTES: 'Notes.\n' }, { date: '2020-02-01T00:00:00Z' });
  const shallow = join(project.folder, 'shallow');
  project.repo.git(['clone', '--quiet', '--depth=1', `file://${project.repo.folder}`, shallow]);
  await project.add([project.patch('tx', 'port: count', CHANGE)]);
  await project.sync(shallow, { publish: true });
  await project.git('fetch', '--quiet', '--depth=1', project.gitUrl, 'refs/series/tx@example.org/head');
  await project.git('fetch', '--quiet', '--deepen=5', project.gitUrl, 'refs/series/tx@example.org/head');
  expect(await project.git('show', 'FETCH_HEAD^:src/port.c')).toBe(source().trim());
  expect(existsSync(join(project.client.folder, '.git/shallow'))).toBe(true);
});

test('any Message-ID gives a name that git takes, that a shell leaves alone, and that leads back to it', () => {
  const piece = fc.oneof(
    fc.constantFrom('.', '..', '.lock', '/', '@{', '%', '%2e', '\\', '*'),
    fc.string({ unit: 'grapheme', maxLength: 3 }),
  );
  const ids = fc.sample(
    fc.array(piece, { minLength: 1, maxLength: 4 }).map((pieces) => pieces.join('') || '@'),
    { seed: 7, numRuns: 150 },
  );
  for (const id of ids) expect(messageIdOfRef(`${refFolderOf(id)}head`)).toBe(id);
  const refs = [...ids, `${'long'.repeat(200)}@example.org`].map((id) => `${refFolderOf(id)}head`);
  expect(refs.join('')).toMatch(/^[\w.@+=%/-]+$/);
  const head = project.repo.git(['rev-parse', 'HEAD']).trim();
  project.repo.git(['update-ref', '--stdin'], {
    input: [...new Set(refs)].map((ref) => `create ${ref} ${head}\n`).join(''),
  });
});
