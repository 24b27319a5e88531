// What patchtrail does must not depend on git's version, its defaults or the user's settings.
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { repairPatch } from '../../src/archive/repair/repair.ts';
import { addRepository } from '../../src/archive/repositories/repositories.ts';
import { syncRepository } from '../../src/archive/repositories/sync.ts';
import { requireMail } from '../../src/archive/read/mail.ts';
import { fetchMirror } from '../../src/git/mirror.ts';
import { Repository } from '../../src/git/repository.ts';
import { patchtrail } from '../support/cli.ts';
import { BEFORE, port, source, useProject, withLines } from '../support/landing.ts';
import { eventually } from '../support/processes.ts';
import { createRepository } from '../support/repository.ts';
import { useScene } from '../support/scene.ts';

const project = useProject();
const scene = useScene();
const BRANCHES = { refspecs: ['+refs/heads/*:refs/heads/*'] };
const urlOf = ({ folder }) => `file://${folder}`;
const tipIn = (folder) => new Repository(folder).resolve('refs/heads/main');

function startAnew(format) {
  const { folder, git } = project.repo;
  rmSync(join(folder, '.git'), { recursive: true });
  git(['init', '--quiet', '--initial-branch=main', `--object-format=${format}`]);
  return project.repo.commit('Start', { 'src/port.c': source(), 'logo.bin': '\0old' }, BEFORE);
}

/** The settings with which a command finds a git that first runs these lines of shell. */
function withGit(lines) {
  const real = execFileSync('sh', ['-c', 'command -v git'], { encoding: 'utf8' }).trim();
  mkdirSync(scene.path('bin'));
  writeFileSync(scene.path('bin/git'), `#!/bin/sh\n${lines}\nexec ${real} "$@"\n`, { mode: 0o755 });
  return { PATH: `${scene.path('bin')}:${process.env.PATH}` };
}

describe.each([
  ['a path', ({ folder }) => folder],
  ['a URL', urlOf],
])('in %s', (_, locate) => {
  test('a name means the branch, and a tag only where no branch has it', async () => {
    project.repo.gitSteps([
      ['tag', 'main'],
      ['tag', 'v1'],
    ]);
    project.repo.commit('Add notes', { NOTES: 'notes\n' });
    const read = {};
    for (const ref of ['main', 'refs/tags/main', 'tags/main', 'heads/main', 'v1'])
      read[ref] = (await project.sync(locate(project.repo), { ref })).read;
    expect(read).toEqual({ main: 2, 'refs/tags/main': 1, 'tags/main': 1, 'heads/main': 2, v1: 1 });
  });

  test('the end of a longer name is no name', async () => {
    project.repo.git(['branch', 'topic/next']);
    await expect(
      addRepository(project.store, { list: 'dev', path: locate(project.repo), ref: 'next' }),
    ).rejects.toThrow('"next"');
  });

  test('a SHA-256 repository gives landings and repairs', async () => {
    startAnew('sha256');
    const change = { ...port(withLines('count', 8)), 'logo.bin': '\0new' };
    await project.add([project.patch('count', 'port: count the resets', change)]);
    project.repo.commit('port: count the resets', change);
    await project.sync(locate(project.repo));
    expect(await project.outcomes()).toMatchObject({ count: expect.stringMatching(/^accepted/) });
    const row = await requireMail(project.store.read, 'count@example.org');
    expect((await repairPatch(project.store, { row })).base).toHaveLength(64);
  });
});

test("a remote branch, and a repair's base, come before a tag of the same name", async () => {
  await project.add([project.patch('count', 'port: count the resets', port(withLines('count', 8)))]);
  project.repo.git(['tag', 'origin/main']);
  const tip = project.repo.commit('Add notes', { NOTES: 'notes\n' });
  project.repo.git(['update-ref', 'refs/remotes/origin/main', tip]);
  expect(await project.sync(project.repo.folder, { ref: 'origin/main' })).toMatchObject({ read: 2 });
  const row = await requireMail(project.store.read, 'count@example.org');
  expect(await repairPatch(project.store, { row, base: 'origin/main' })).toMatchObject({ base: tip });
});

test('a link outlasts the conversion of its repository to SHA-256', async () => {
  await project.sync(urlOf(project.repo));
  startAnew('sha256');
  expect(await syncRepository(project.store, 1)).toMatchObject({ read: 1, dropped: 1 });
});

test('a static web server is mirrored in the format that it has at the time', async () => {
  const server = createServer((request, response) => {
    const file = join(project.repo.folder, '.git', request.url.split('?')[0]);
    if (existsSync(file)) response.end(readFileSync(file));
    else response.writeHead(404).end();
  }).listen(0, '127.0.0.1');
  await scene.keep(once(server, 'listening'), () => server.close().closeAllConnections());
  for (const [format, command] of [
    ['sha256', 'gc'],
    ['sha1', 'gc'],
    ['sha256', 'update-server-info'],
  ]) {
    const tip = startAnew(format);
    project.repo.git([command]);
    await fetchMirror(scene.path('mirror'), `http://127.0.0.1:${(server.address() as any).port}/`, BRANCHES);
    expect(await tipIn(scene.path('mirror'))).toBe(tip);
  }
});

test('a repository that was empty is mirrored once it has a commit', async () => {
  const empty = createRepository(scene.path('repo'));
  await fetchMirror(scene.path('mirror'), urlOf(empty), BRANCHES);
  project.repo = empty;
  const tip = startAnew('sha256');
  await fetchMirror(scene.path('mirror'), urlOf(empty), BRANCHES);
  expect(await tipIn(scene.path('mirror'))).toBe(tip);
});

test('SHA-1 is mirrored by a git whose default is SHA-256', async () => {
  const env = withGit('export GIT_DEFAULT_HASH=sha256');
  await scene.json(['repo', 'add', '--list', 'dev', urlOf(project.repo)], env);
  for (let round = 0; round < 2; round++) await scene.json(['repo', 'sync'], env);
  expect(JSON.stringify(await scene.json(['repo', 'list']))).toContain('"commits":1');
});

test.each([
  'fetch.prune = true',
  'fetch.negotiationAlgorithm = noop',
  'fetch.pruneTags = true\nfetch.prune = true',
  'core.logAllRefUpdates = always',
  'transfer.fsckObjects = true',
])("with the user's %j, a sync fetches only what is new, and keeps no old history", async (settings) => {
  const config = `fetch.unpackLimit = 1\n${settings}\n`.replace(/^(\w+)\./gm, '[$1]\n');
  scene.file('.gitconfig', config);
  const env = { HOME: scene.path(''), GIT_CONFIG_GLOBAL: undefined };
  const { git } = project.repo;
  // Old projects and list archives have commits that git's checks refuse.
  const [tree, parent] = git(['rev-parse', 'HEAD^{tree}', 'HEAD']).split('\n');
  const input = `tree ${tree}\nparent ${parent}\nauthor <a@example.org> 1 +0000\ncommitter <a@example.org> 1 +0000\n\nOdd\n`;
  git(['reset', git(['hash-object', '-w', '-t', 'commit', '--literally', '--stdin'], { input }).trim()]);
  git(['tag', 'v1']);
  await scene.json(['repo', 'add', '--list', 'dev', '--ref', 'main', urlOf(project.repo)], env);
  await scene.json(['repo', 'sync'], env);
  project.repo.commit('Add notes', { NOTES: 'notes\n' });
  await scene.json(['repo', 'sync'], env);

  const [name] = readdirSync(scene.path('data/repositories'));
  const mirror = new Repository(scene.path(`data/repositories/${name}`));
  const objects = git(['rev-list', '--objects', 'HEAD']).trim().split('\n').length;
  expect(await mirror.lines(['count-objects', '-v'])).toContain(`in-pack: ${objects}`);
  expect(await mirror.lines(['for-each-ref'])).toHaveLength(1);
  expect(existsSync(join(mirror.path, 'logs'))).toBe(false);
});

test("a repository's own settings do not change what is read from it", async () => {
  project.repo.commit('Add naïve notes', { ...port(withLines('count', 8)), nötes: 'notes\n' });
  const read = async () =>
    (await new Repository(project.repo.folder).run(['log', '--raw', '--patch', '--full-index'])).toString();
  const before = await read();
  project.repo.gitSteps([
    ['config', 'log.showRoot', 'false'],
    ['config', 'color.ui', 'always'],
    ['config', 'i18n.logOutputEncoding', 'latin1'],
    ['config', 'diff.suppressBlankEmpty', 'true'],
    ['config', 'core.quotePath', 'false'],
  ]);
  expect(await read()).toBe(before);
});

test.each([
  ['a path', ({ folder }) => folder],
  ['a URL', urlOf],
])('a git that is too old is named as the cause, for %s', async (_, locate) => {
  const env = {
    PATCHTRAIL_DATA: scene.path('data'),
    ...withGit('[ "$1" = version ] && echo "git version 2.30.2 (Apple Git-1)" && exit'),
  };
  const { status, stderr } = await patchtrail(['repo', 'add', '--list', 'dev', locate(project.repo)], {
    env,
  });
  expect(stderr).toContain('expected git 2.31 or later, got 2.30.2');
  expect(status).toBe(1);
});

test('a repair that is killed leaves no folder behind', async () => {
  const temporary = scene.path('tmp');
  mkdirSync(temporary);
  // The process that asks git to check a repair is killed, as it is at its time limit.
  const env = { TMPDIR: temporary, ...withGit('case "$*" in *"apply --check"*) kill -9 $PPID; exit;; esac') };
  const patch = project.patch('count', 'port: count the resets', port(withLines('count', 8)));
  await scene.json(['import', '--list', 'dev', scene.file('count.eml', patch)]);
  await scene.json(['repo', 'add', '--list', 'dev', project.repo.folder]);
  const left = () => readdirSync(temporary).filter((name) => name.startsWith('patchtrail'));

  const daemon = await scene.daemon(env, ['run', '--role', 'api']);
  expect((await daemon.get('/api/v1/series/count@example.org/repair')).ok).toBe(true);
  expect((await daemon.get('/api/v1/messages/count@example.org/repair')).status).toBe(500);
  await eventually(() => expect(left()).toEqual([]));

  await scene.run(['repair', 'count@example.org'], env);
  expect(left()).toHaveLength(1);
  expect(await scene.run(['repair', 'count@example.org'], { TMPDIR: temporary })).toMatchObject({
    status: 0,
  });
  expect(left()).toEqual([]);
});
