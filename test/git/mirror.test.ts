import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { readStatus } from '../../src/archive/admin/status.ts';
import { repairPatch } from '../../src/archive/repair/repair.ts';
import {
  addRepository,
  listWithMirrors,
  removeRepository,
} from '../../src/archive/repositories/repositories.ts';
import { syncRepository } from '../../src/archive/repositories/sync.ts';
import { requireMail } from '../../src/archive/read/mail.ts';
import { fetchMirror } from '../../src/git/mirror.ts';
import { serveRepositories } from '../support/git-host.ts';
import { port, useProject, withLines } from '../support/landing.ts';
import { eventually } from '../support/processes.ts';

const project = useProject();
const listed = () => listWithMirrors(project.store);
const link = (path, ref = 'HEAD') => addRepository(project.store, { list: 'dev', path, ref });
const mirrors = () => readdirSync(join(project.store.dataFolder, 'repositories'));
let site;

const serveGit = (request, response) => serveRepositories(project.folder, request, response);

beforeEach(async () => {
  const server = createServer((request, response) => site.answer(request, response)).listen(0, '127.0.0.1');
  await once(server, 'listening');
  site = { server, answer: serveGit, url: `http://127.0.0.1:${(server.address() as any).port}/repo` };
});
afterEach(() => {
  site.server.close().closeAllConnections();
});

test('a URL is followed through a commit, an outage, a force-push and the loss of its mirror', async () => {
  const change = port(withLines('count', 8));
  await project.add([project.patch('count', 'port: count the resets', change)]);
  await project.sync(site.url);
  const row = await requireMail(project.store.read, 'count@example.org');
  expect(await repairPatch(project.store, { row })).toMatchObject({ baseSource: 'date' });
  project.repo.commit('port: count the resets', change);
  await syncRepository(project.store, 1);

  site.answer = (_, response) => response.writeHead(503).end();
  await expect(syncRepository(project.store, 1)).rejects.toThrow('503');
  expect(await listed()).toMatchObject([{ path: site.url, error: expect.stringContaining('503') }]);
  expect(await project.outcomes()).toEqual({ count: 'accepted patch-id' });

  site.answer = serveGit;
  project.repo.git(['commit', '--quiet', '--amend', '-m', 'port: count resets']);
  expect(await syncRepository(project.store, 1)).toMatchObject({ read: 1, dropped: 1 });

  rmSync(join(project.store.dataFolder, 'repositories'), { recursive: true });
  project.repo.git(['checkout', '--quiet', '-b', 'new-default', 'HEAD^']);
  expect(await syncRepository(project.store, 1)).toMatchObject({ read: 0, dropped: 1 });
  const [{ error, mirror }] = await listed();
  expect(error).toBeNull();
  expect(mirror.bytes).toBeGreaterThan(500);
});

test('two links share a mirror, sync at once, and the last to go deletes it', async () => {
  project.repo.gitSteps([['branch', 'stable']]);
  project.repo.commit('Add notes', { NOTES: 'notes\n' });
  await link(site.url);
  await link(site.url, 'stable');
  await Promise.all([1, 2, 1].map((id) => syncRepository(project.store, id)));
  expect(await listed()).toMatchObject([{ commits: 2 }, { commits: 1 }]);
  await removeRepository(project.store, 1);
  expect(mirrors()).toHaveLength(1);
  await removeRepository(project.store, 2);
  expect(mirrors()).toEqual([]);
});

test('a link that is removed during its fetch leaves no mirror', async () => {
  await link(site.url);
  const held = [];
  site.answer = (...exchange) => held.push(exchange);
  const outcome = syncRepository(project.store, 1).catch((error) => error);
  await eventually(() => expect(held).toHaveLength(1));
  await removeRepository(project.store, 1);
  site.answer = serveGit;
  site.answer(...held[0]);
  await outcome;
  expect(mirrors()).toEqual([]);
});

test('a fetch that hangs is ended, and what a killed one left is cleared', async () => {
  const folder = join(project.folder, 'mirror.git');
  const refspecs = ['+refs/heads/*:refs/heads/*'];
  site.answer = () => {};
  await expect(fetchMirror(folder, site.url, { refspecs, silenceLimitMs: 100 })).rejects.toThrow('no answer');
  const leftovers = ['config.lock', 'refs/heads/main.lock', 'objects/pack/tmp_pack_a'].map((each) =>
    join(folder, each),
  );
  for (const file of leftovers) writeFileSync(file, '');
  writeFileSync(`${folder}.lock`, `${hostname()} ${spawnSync('true').pid}`);
  await fetchMirror(folder, `file://${project.repo.folder}`, { refspecs });
  expect(leftovers.filter(existsSync)).toEqual([]);
  expect(existsSync(join(folder, 'refs/heads/main'))).toBe(true);
  await expect(fetchMirror(folder, site.url, { refspecs, transports: ['https'] })).rejects.toThrow(
    'expected a URL for https',
  );
});

test('a login in the URL is used, can be changed, and is never shown', async () => {
  let password = 'first/s3cret';
  site.answer = (request, response) => {
    const given = atob(request.headers.authorization?.slice('Basic '.length) ?? '');
    if (given === `ada:${password}`) return serveGit(request, response);
    if (given) response.writeHead(403, { 'content-type': 'text/plain' }).end(`refused ${given}\n`);
    else response.writeHead(401, { 'www-authenticate': 'Basic realm="git"' }).end();
  };
  const withLogin = () => site.url.replace('//', `//ada:${encodeURIComponent(password)}@`);
  await expect(link(site.url)).rejects.toThrow('needs a login');
  await project.sync(withLogin());
  password = 'second-s3cret';
  await expect(syncRepository(project.store, 1)).rejects.toThrow('refused ada:***');
  const [repository] = await listed();
  const config = readFileSync(join(repository.mirror.folder, 'config'), 'utf8');
  expect(JSON.stringify([repository, await readStatus(project.store.read), config])).not.toContain('s3cret');
  await project.sync(withLogin());
  expect(await listed()).toMatchObject([{ id: 1, path: site.url, error: null }]);
});

test('a ref that the remote lacks, or that is no name, is refused', async () => {
  await expect(link(site.url, 'origin/main')).rejects.toThrow('has no branch or tag "origin/main"');
  await expect(link(site.url, 'main:other')).rejects.toThrow('expected the name of a branch');
  expect(await listed()).toEqual([]);
});
