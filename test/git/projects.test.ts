import fc from 'fast-check';
import { listProjects } from '../../src/archive/read/projects.ts';
import { addRepository, removeRepository } from '../../src/archive/repositories/repositories.ts';
import { readQueue } from '../../src/archive/search/queue.ts';
import { undo } from '../../src/archive/tracking/history.ts';
import { declareProject, moveSeries, removeProject } from '../../src/archive/tracking/projects.ts';
import { placeSeries } from '../../src/assemble/projects.ts';
import { prefixesOfSubjectMatch } from '../../src/patchwork/migrate/subject-match.ts';
import { patchtrail } from '../support/cli.ts';
import { useProject } from '../support/landing.ts';
import { diff, mail, patchBody } from '../support/mail.ts';

const project = useProject();
const creating = (path) =>
  `diff --git a/${path} b/${path}\nnew file mode 100644\n--- /dev/null\n+++ b/${path}\n@@ -0,0 +1 @@\n+int first;\n`;
const patch = (name, tags, change, fields = {}) =>
  mail({ id: `${name}@example.org`, subject: `[PATCH ${tags}] ${name}`, body: patchBody(change), ...fields });
/** Unrelated patches, each by another person. */
const many = (count, name, tag, pathOf) =>
  Array.from({ length: count }, (_, at) =>
    patch(`${name}${at}`, tag, diff(pathOf(at), `int ${name}_old_${at};`, `int ${name}_new_${at};`), {
      from: `${name}${at}@example.org`,
    }),
  );
const kernel = (count) => many(count, 'kernel', 'for-next', (at) => `drivers/fabric/k${at}.c`);
const library = () => many(6, 'library', 'libfabric', () => 'src/port.c');
const tools = () => many(5, 'tool', 'fabtools-next', (at) => `cmd/t${at}.c`);

const open = async () =>
  Object.fromEntries((await listProjects(project.store.read)).map((each) => [each.name, each.open]));
const strays = async () => (await project.find('state:not-applicable')).sort();
const projectOf = async (name) =>
  (await readQueue(project.store, { q: `mid:${name}@example.org`, limit: 1 })).items[0]?.project;

test('with nothing linked, tags that have folders of their own are projects', async () => {
  await project.add(kernel(12));
  expect([await open(), await projectOf('kernel0')]).toEqual([{}, null]);
  await project.add([
    ...library(),
    ...tools(),
    patch('untagged', 'v2', diff('cmd/other.c', 'int a_b;', 'int c_d;')),
  ]);
  expect(await open()).toEqual({ dev: 12, libfabric: 6, fabtools: 6 });
  expect(await projectOf('untagged')).toBe('fabtools');
});

test.each(['mail', 'repository'])(
  'steady work that fits no repository stays open, with the %s first',
  async (first) => {
    const mails = [...kernel(10), ...library(), patch('elsewhere', '', diff('mm/slab.c'))];
    if (first === 'mail') await project.add(mails);
    await project.sync();
    if (first !== 'mail') for (const each of mails.toReversed()) await project.add([each], 'dev', true);
    expect([await open(), await strays()]).toEqual([{ dev: 11, libfabric: 6 }, []]);
    expect(await listProjects(project.store.read)).toMatchObject([
      { repositories: [] },
      { repositories: [1] },
    ]);
    await removeRepository(project.store, 1);
    expect(await open()).toEqual({ dev: 11, libfabric: 6 });
  },
);

test('unlinked work is steady also where it is spread over folders', async () => {
  await project.add([
    ...library(),
    ...['drivers', 'net', 'fs'].flatMap((top) => many(4, top, '', (at) => `${top}/a/f${at}.c`)),
  ]);
  await project.sync();
  expect(await strays()).toEqual([]);
});

test("neither a stranger's mail nor a move closes an unlinked project", async () => {
  await project.add([...library(), ...kernel(10)]);
  await project.sync();
  await project.add(Array.from({ length: 11 }, (_, at) => patch(`new${at}`, '', creating(`zz/n${at}.c`))));
  expect(await strays()).toEqual([]);
  await moveSeries(project.store, 'kernel0@example.org', 'libfabric', 'max');
  expect(await strays()).toEqual([]);
  await project.add(many(12, 'eve', 'libfabric', (at) => `drivers/fabric/e${at}.c`));
  expect([await strays(), await projectOf('kernel1')]).toEqual([[], 'dev']);
});

test('a project is not removed from under the series that were moved there', async () => {
  await project.add(kernel(2));
  await declareProject(project.store, { list: 'dev', name: 'extra', prefixes: [], paths: [] });
  await moveSeries(project.store, 'kernel0@example.org', 'extra', 'max');
  await expect(removeProject(project.store, 'extra')).rejects.toThrow('series were moved to "extra"');
  await moveSeries(project.store, 'kernel0@example.org', 'auto', 'max');
  await removeProject(project.store, 'extra');
  expect(await open()).toEqual({});
});

test('a stray series is closed whole, also its patch that only adds a file', async () => {
  await project.add([
    ...library(),
    patch('stray1', '1/2', creating('mm/pool.c')),
    patch('stray2', '2/2', diff('mm/slab.c'), { parents: ['stray1@example.org'] }),
    patch('own', '', creating('docs/new.txt')),
  ]);
  await project.sync();
  expect([await open(), await strays()]).toEqual([{}, ['stray1@example.org', 'stray2@example.org']]);
  await declareProject(project.store, { list: 'dev', name: 'Memory', prefixes: [], paths: ['mm/'] });
  expect([await open(), await strays()]).toEqual([{ libfabric: 7, memory: 1 }, []]);
  await removeProject(project.store, 'memory');
  expect(await strays()).toHaveLength(2);
});

test('the files of another branch are known', async () => {
  await project.add([patch('next', '', diff('lanes/lane.c'))]);
  await project.sync();
  expect(await strays()).toHaveLength(1);
  project.repo.git(['checkout', '--quiet', '-b', 'next']);
  project.repo.commit('Add lanes', { 'lanes/lane.c': 'int lane;\n' });
  project.repo.git(['checkout', '--quiet', '-']);
  await project.sync();
  expect(await strays()).toEqual([]);
});

test('a port to another project is no revision, and a forgotten tag is', async () => {
  const sent = (name, tags, path, day) =>
    mail({
      id: `${name}@example.org`,
      subject: `[PATCH ${tags}] Add the flag for wide lanes`,
      date: `${day} Mar 2020 10:00:00 +0000`,
      body: patchBody(diff(path)),
    });
  await project.add([
    sent('kernel', 'for-next', 'include/uapi/lanes.h', 2),
    sent('port', 'libfabric', 'headers/lanes.h', 3),
  ]);
  expect(await project.find('state:superseded')).toEqual([]);
  await project.add([sent('again', 'v2', 'headers/lanes.h', 9)]);
  expect(await project.find('state:superseded')).toContain('port@example.org');
});

test('prefix: finds exactly that tag, and project: the replies too', async () => {
  const reply = mail({ id: 'reply@example.org', subject: 'Re: it', parents: ['tool0@example.org'] });
  await project.add([
    ...kernel(2),
    ...tools(),
    reply,
    patch('net', 'fabtools', diff('cmd/net.c', 'int e_f;', '')),
  ]);
  expect(await project.find('prefix:FabTools')).toEqual(['net@example.org']);
  expect(await project.find('prefix:fabtools-next')).toHaveLength(5);
  expect(await project.find('prefix:fab*')).toHaveLength(6);
  expect(await project.find('project:fabtools is:reply')).toEqual(['reply@example.org']);
  expect(await project.find('NOT project:fabtools')).toHaveLength(2);
});

test('a maintainer moves a series, and takes that back', async () => {
  await project.add([...kernel(2), ...tools()]);
  await expect(moveSeries(project.store, 'kernel0@example.org', 'other', 'max')).rejects.toThrow(
    'it has fabtools, dev',
  );
  const stranger = { name: 'eve', lists: ['other'] };
  await expect(moveSeries(project.store, 'kernel0@example.org', 'fabtools', stranger)).rejects.toThrow(
    'only on other',
  );
  const { action } = await moveSeries(project.store, 'kernel0@example.org', 'fabtools', 'max');
  expect(await open()).toEqual({ dev: 1, fabtools: 6 });
  await undo(project.store, action, 'max');
  expect(await open()).toEqual({ dev: 2, fabtools: 5 });
});

test('the commands declare projects, and say what changed', async () => {
  await project.add([...kernel(3), ...library()]);
  const run = async (line) =>
    patchtrail(line.split(' '), { env: { PATCHTRAIL_DATA: project.folder, ...project.settings } });
  await addRepository(project.store, { list: 'dev', path: project.repo.folder, ref: 'HEAD', project: 'lib' });
  expect((await run('repo sync')).stdout).toContain(
    "Now: 6 open series on dev; 3 patches are closed as another project's.",
  );
  expect((await run('project add linux --list dev --prefix [for-next]')).stdout).toContain(
    '(6 in lib, 3 in linux)',
  );
  expect((await run('queue --project linux --json')).stdout.match(/"project":"linux"/g)).toHaveLength(3);
  expect(await run('queue --project lunix')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('lib, linux'),
  });
});

test('the places of series do not depend on their order, and no declared project has a stray', () => {
  const signs = fc.record({
    declared: fc.constantFrom(null, null, null, 'own'),
    tag: fc.constantFrom('', '', 'lib', 'tools'),
    folders: fc.subarray(['cmd', 'drivers', 'include', 'src']),
    repository: fc.constantFrom(null, 0, 1),
    count: fc.integer({ min: 1, max: 30 }),
  });
  const list = { name: 'dev', declared: ['own'], repositories: [{ id: 1, project: null, folder: 'repo' }] };
  fc.assert(
    fc.property(fc.array(signs, { maxLength: 12 }), (all) => {
      const places = placeSeries(list, all);
      expect(placeSeries(list, all.toReversed()).toReversed()).toEqual(places);
      const declared = places.filter((_, at) => all[at].declared);
      expect(declared).toEqual(declared.map(() => ({ project: 'own', strays: 'none' })));
    }),
    { seed: 5, numRuns: 1000 },
  );
});

test.each([
  ['rdma-core', ['rdma-core']],
  ['\\[[^]]*(libfabric|fab\\-tools).*\\]', ['libfabric', 'fab-tools']],
  ['^\\[PATCH\\s+iproute2.*', ['iproute2']],
  ['^(?!.*rdma-core)', []],
])("Patchwork's subject_match %s has the prefixes %j", (pattern, prefixes) => {
  expect(prefixesOfSubjectMatch(pattern)).toEqual(prefixes);
});
