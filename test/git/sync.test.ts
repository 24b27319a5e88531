import { execFileSync } from 'node:child_process';
import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import {
  addRepository,
  listRepositories,
  removeRepository,
} from '../../src/archive/repositories/repositories.ts';
import { syncRepository } from '../../src/archive/repositories/sync.ts';
import { source, useProject } from '../support/landing.ts';

const project = useProject();
const change = (at) => ({ [`src/part${at}.c`]: source(`part${at}`, 2) });
const listing = (folder) =>
  execFileSync('find', [folder, '-type', 'f', '-printf', '%p %s %T@\n'], { encoding: 'utf8' });

/** Mails a patch for each new file, and commits it. */
async function land(count) {
  const parts = Array.from({ length: count }, (_, at) => at);
  await project.add(parts.map((at) => project.patch(`p${at}`, `Add part${at}`, change(at))));
  return parts.map((at) => project.repo.commit(`Add part${at}`, change(at)));
}

function clone(...options) {
  const folder = join(project.folder, 'clone');
  project.repo.git(['config', 'uploadpack.allowFilter', 'true']);
  project.repo.git(['clone', '--quiet', ...options, `file://${project.repo.folder}`, folder]);
  return folder;
}

test('a sync reads only what is new, and leaves the repository as it is', async () => {
  await land(2);
  const before = listing(project.repo.folder);
  expect(await project.sync()).toEqual({ read: 3, skipped: 0, dropped: 0 });
  expect(await project.sync()).toEqual({ read: 0, skipped: 0, dropped: 0 });
  expect(listing(project.repo.folder)).toBe(before);
  project.repo.commit('More', change(9));
  expect(await project.sync()).toEqual({ read: 1, skipped: 0, dropped: 0 });
});

test.each([false, true])('rewritten history drops its landings (old commits pruned: %s)', async (prunes) => {
  await land(2);
  await project.sync();
  project.repo.git(['reset', '--quiet', '--hard', 'HEAD~2']);
  const commit = project.repo.commit('Add part1', change(1));
  if (prunes) {
    project.repo.git(['reflog', 'expire', '--expire=now', '--all']);
    project.repo.git(['gc', '--quiet', '--prune=now']);
  }
  expect(await project.sync()).toEqual({ read: 1, skipped: 0, dropped: 2 });
  expect(await project.records()).toMatchObject([
    { state: 'new', landed: [] },
    { state: 'accepted', landed: [{ commit }] },
  ]);
});

test('a commit whose blob is missing is skipped and counted, and those after it are read', async () => {
  const [, second] = await land(3);
  const blob = project.repo.git(['rev-parse', `${second}:src/part1.c`]).trim();
  rmSync(join(project.repo.folder, '.git/objects', blob.slice(0, 2), blob.slice(2)));
  rmSync(join(project.repo.folder, 'src/part1.c'));
  expect(await project.sync()).toMatchObject({ read: 3, skipped: 1 });
  expect(await project.find('is:patch NOT is:landed')).toEqual(['p1@example.org']);
});

test.each(['blob:none', 'tree:0'])(
  'a partial clone (%s) fetches nothing, and is read once it has the objects',
  async (filter) => {
    await land(8);
    const folder = clone('--bare', `--filter=${filter}`);
    const before = listing(folder);
    expect(await project.sync(folder)).toMatchObject({ read: 0, skipped: 9 });
    expect(listing(folder)).toBe(before);
    project.repo.git(['-C', folder, 'fetch', '--quiet', '--refetch', '--no-filter', 'origin']);
    expect(await project.sync(folder)).toMatchObject({ read: 9, skipped: 0 });
    expect(await project.find('is:landed')).toHaveLength(8);
  },
);

test('the end of a shallow clone is skipped until the clone is deepened', async () => {
  await land(3);
  const folder = clone('--depth=2');
  await project.sync(folder);
  expect(await project.find('is:landed')).toEqual(['p2@example.org']);
  project.repo.git(['-C', folder, 'fetch', '--quiet', '--unshallow']);
  await project.sync(folder);
  expect(await listRepositories(project.store.read)).toMatchObject([{ commits: 4, skipped: 0, matched: 3 }]);
});

test('a commit in two repositories is one landing, which lasts until both are removed', async () => {
  await land(1);
  await project.sync();
  await project.sync(clone('--bare'));
  const counts = [];
  for (const id of [1, 2]) {
    counts.push((await project.record('p0')).landed.length);
    await removeRepository(project.store, id);
  }
  expect(counts).toEqual([1, 1]);
  expect(await project.record('p0')).toMatchObject({ state: 'new', landed: [] });
});

test('a first sync that was interrupted still counts as the first', async () => {
  await land(2);
  const { id } = await addRepository(project.store, { list: 'dev', path: project.repo.folder, ref: 'HEAD' });
  await expect(syncRepository(project.store, id, { signal: AbortSignal.abort() })).rejects.toThrow('aborted');
  await project.sync();
  expect(await project.find('is:landed')).toHaveLength(2);
  expect(await project.events()).toEqual([]);
});

test('a repository that has gone shows its error, and keeps its landings', async () => {
  await land(1);
  await project.sync();
  rmSync(project.repo.folder, { recursive: true });
  await expect(syncRepository(project.store, 1)).rejects.toThrow('does not exist');
  expect(await listRepositories(project.store.read)).toMatchObject([
    { matched: 1, error: expect.stringContaining('does not exist') },
  ]);
});

test('a wrong folder or ref is named', async () => {
  mkdirSync(join(project.folder, 'plain'));
  await expect(project.sync(join(project.folder, 'plain'))).rejects.toThrow(
    'not the top folder of a git repository',
  );
  await expect(project.sync(join(project.repo.folder, 'src'))).rejects.toThrow('not the top folder');
  await expect(project.sync(`file://${project.folder}/absent`)).rejects.toThrow(
    'does not appear to be a git repository',
  );
  await expect(project.sync(project.repo.folder, { ref: '--all' })).rejects.toThrow(
    '"--all" names no commit',
  );
});

test.each([[['--depth=9']], [[]]])(
  'fetch --depth takes back no landing (cloned with %j)',
  async (options) => {
    await land(3);
    const folder = clone('--bare', ...options);
    await project.sync(folder);
    for (const [at, depth] of [2, 1].entries()) {
      for (const step of [10, 20]) project.repo.commit('More', change(step + at));
      project.repo.git(['-C', folder, 'fetch', '--quiet', `--depth=${depth}`, 'origin', '+main:main']);
      expect(await project.sync(folder)).toMatchObject({ dropped: 0 });
      expect(await project.find('is:landed')).toHaveLength(3);
    }
  },
);

test('a shallow clone still drops what was rewritten within its depth', async () => {
  await land(4);
  const folder = clone('--bare', '--depth=4');
  await project.sync(folder);
  project.repo.git(['reset', '--quiet', '--hard', 'HEAD~1']);
  project.repo.commit('More', change(9));
  project.repo.git(['-C', folder, 'fetch', '--quiet', '--depth=2', 'origin', '+main:main']);
  expect(await project.sync(folder)).toMatchObject({ dropped: 1 });
  expect(await project.find('is:patch NOT is:landed')).toEqual(['p3@example.org', 'p0@example.org']);
});
