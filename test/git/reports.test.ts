import { removeRepository } from '../../src/archive/repositories/repositories.ts';
import { addReporter } from '../../src/archive/tracking/reporters.ts';
import { patchtrail } from '../support/cli.ts';
import { port, useProject, withLines } from '../support/landing.ts';
import { patch, patchwork, pull, thanks } from '../support/reports.ts';

const project = useProject();
const TITLE = 'port: count the resets';
const change = port(withLines('resets', 5));
const run = (...args) => patchtrail(args, { env: project.settings });

test('a linked repository outranks a report, and its silence does not', async () => {
  await project.add([project.patch('p', TITLE, change), patchwork('pw', 'p', [TITLE])]);
  await project.sync();
  expect((await project.record('p')).stateReason.code).toBe('reported');
  const commit = project.repo.commit(TITLE, change);
  await project.sync();
  expect((await project.record('p')).stateReason).toMatchObject({ code: 'landed', source: commit });
  await removeRepository(project.store, 1);
  expect((await project.record('p')).stateReason.code).toBe('reported');
});

test('a report does not accept the revision that the repository shows to have lost', async () => {
  const later = { subject: `[PATCH v2] ${TITLE}`, date: '3 Mar 2020 10:00:00 +0000' };
  const other = port(withLines('resets', 6));
  await project.add([project.patch('v1', TITLE, change), project.patch('v2', TITLE, other, later)]);
  await project.add([patchwork('pw', 'v1', [TITLE])]);
  project.repo.commit(TITLE, other);
  await project.sync();
  expect(await project.find('state:accepted')).toEqual(['v2@example.org']);
});

test("a merge in the repository vouches for a trusted sender's shortlog alone", async () => {
  const tip = project.repo.commit(
    'link: something else',
    { 'lib/other.c': 'int other;\n' },
    { date: '2020-03-09T00:00:00Z' },
  );
  await project.add([patch('p', TITLE), pull('pull', [TITLE], { tip })]);
  await project.sync();
  expect(await project.find('state:accepted')).toEqual(['pull@example.org']);
  await addReporter(project.store, { list: 'dev', address: 'max@example.org' }, 'operator');
  expect((await project.record('p')).stateReason.report).toMatchObject({ pull: 'pull@example.org' });
  await removeRepository(project.store, 1);
  expect(await project.find('state:accepted')).toEqual([]);
});

test('the commands name a reporter, and show its report', async () => {
  await project.add([patch('p', TITLE), thanks('r', 'p', [`[1/1] ${TITLE}`])]);
  expect((await run('reporter', 'add', '--list', 'dev', 'max@example.org')).stdout).toContain('reported: 1');
  expect((await run('reporter', 'list')).stdout).toMatch(/dev +max@example.org/);
  expect((await run('show', 'p@example.org')).stdout).toMatch(
    /accepted; max@example.org reported that it landed in for-next as 121212121212\nReport: +<r@example.org>/,
  );
  expect((await run('reporter', 'remove', '--list', 'dev', 'max@example.org')).stdout).toContain(
    'reported: 1',
  );
});

test('a branch that holds open series is suggested until it is linked, and closes nothing', async () => {
  const { repo } = project;
  await project.add([project.patch('p', TITLE, change), patch('q', 'port: another job')]);
  repo.git(['switch', '--quiet', '-c', "for-next;it's"]);
  repo.commit(TITLE, change);
  repo.git(['branch', 'for-next-copy']);
  repo.git(['switch', '--quiet', '-c', 'eve', 'main']);
  repo.commit('port: another job', { 'a.c': 'a\n' }, { author: 'Eve <eve@example.org>' });
  repo.git(['switch', '--quiet', 'main']);
  repo.git(['branch', '-m', 'for-next-copy', 'wip/for-next']);
  await project.sync();
  const command = `patchtrail repo add --list dev --ref 'for-next;it'\\''s' '${repo.folder}'`;
  for (const name of ['sync', 'list']) expect((await run('repo', name)).stdout).toContain(command);
  expect(JSON.parse((await run('repo', 'sync', '--json')).stdout).suggestions).toEqual([
    { ref: "for-next;it's", series: 1 },
  ]);
  expect(await project.find('state:accepted')).toEqual([]);
  await project.sync(repo.folder, { ref: "for-next;it's" });
  expect((await run('repo', 'list')).stdout).not.toContain('repo add');
});
