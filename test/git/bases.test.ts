import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { removeMail } from '../../src/archive/admin/remove.ts';
import { readSeriesWithBase } from '../../src/archive/bases/on-demand.ts';
import { workOnBacklog } from '../../src/archive/bases/backlog.ts';
import { removeRepository } from '../../src/archive/repositories/repositories.ts';
import { requireMail } from '../../src/archive/read/mail.ts';
import { readSeries } from '../../src/archive/read/series-record.ts';
import { readSeriesMbox } from '../../src/archive/read/downloads.ts';
import { runRead } from '../../src/http/reads.ts';
import { listBacklog } from '../../src/store/bases/bases.ts';
import { BEFORE, port, source, useProject, withLines } from '../support/landing.ts';
import { mail, patchBody } from '../support/mail.ts';

const project = useProject();
const OTHER = { author: 'Max Maintainer <max@example.org>', date: '2020-06-01T00:00:00Z' };
const CHANGE = port(withLines('tx', 3));
const RIVAL = port(source().replace('log_2(p)', 'trace(p, 2)'));
const LINK = { 'lib/link.c': withLines('rx', 4, source('link')) };

const head = () => project.repo.git(['rev-parse', 'HEAD']).trim();
const rowOf = (id) => requireMail(project.store.read, `${id}@example.org`);
const stored = async (id) => readSeries(project.store.read, await rowOf(id));
const asked = async (id) => readSeriesWithBase(project.store, await rowOf(id));
const eventsOf = async (type) =>
  (await project.events()).filter((event) => event.type === type).map(({ data }) => data);
const post = (id, diff, { notes = '', subject = `[PATCH] ${id}: count`, ...fields } = {} as any) =>
  mail({ id: `${id}@example.org`, subject, body: `${patchBody(diff)}\n${notes}\n`, ...fields });
const part = (at, diff, fields = {}) =>
  post(`part-${at}`, diff, {
    subject: `[PATCH ${at}/2] step ${at}`,
    parents: at > 1 ? ['part-1@example.org'] : [],
    ...fields,
  });

async function settle(...link) {
  await project.sync(...link);
  expect(await workOnBacklog(project.store)).toEqual([]);
}

test('a live series gets its base, conflicts when the branch moves, and applies again after a revert', async () => {
  const start = head();
  await project.sync();
  await project.add([project.patch('tx', 'port: count', CHANGE)], 'dev', true);
  expect(await eventsOf('series.completed')).toMatchObject([{ base: null, applies: null, dependsOn: [] }]);
  await settle();
  const base = { commit: start, evidence: 'blobs', needs: [] };
  expect(await eventsOf('series.base_found')).toMatchObject([{ base, applies: true }]);

  project.repo.commit('link: other work', LINK, OTHER);
  await project.sync();
  expect(await listBacklog(project.store.read)).toEqual([]);

  const commit = project.repo.commit('port: trace', RIVAL, OTHER);
  project.repo.commit('port: more', port(`${RIVAL['src/port.c']}// end\n`), OTHER);
  await settle();
  const conflict = { file: 'src/port.c', commit, title: 'port: trace', patch: 'tx@example.org' };
  const waiting = {
    on: 'author',
    reason: `it no longer applies: commit ${commit.slice(0, 12)} changed src/port.c`,
  };
  expect(await stored('tx')).toMatchObject({ base, applies: false, conflict, waiting });
  expect(await project.find('is:conflicting')).toEqual(['tx@example.org']);
  const options = { list: 'dev', origin: '', isPrivate: false, row: await rowOf('tx') };
  const { value }: any = await runRead(project.store, { name: 'seriesPage', options });
  const page = value.html.toString();
  expect(page).toContain(`git switch --detach ${start}\n`);
  expect(page).toContain(`since commit <code title="${commit}">${commit.slice(0, 12)}</code>`);

  project.repo.commit('Revert the tracing', port(source()), OTHER);
  await settle();
  expect(await project.find('is:conflicting')).toEqual([]);
  expect(await eventsOf('series.turn_changed')).toMatchObject([
    { waiting, conflict },
    { waiting: { on: 'review' }, applies: true, conflict: null },
  ]);
  expect(await eventsOf('series.base_found')).toHaveLength(1);
});

test('a conflict that a three-way merge resolves does not move the turn', async () => {
  const lines = (changes = {}) => ({
    'list.c': Array.from({ length: 9 }, (_, at) => `int ${changes[at] ?? `n${at}`};\n`).join(''),
  });
  project.repo.commit('Add a list', lines(), BEFORE);
  await project.add([post('tx', project.diffOf(lines({ 2: 'mine' })))]);
  project.repo.commit('list: rename a neighbour', lines({ 5: 'theirs' }), OTHER);
  await settle();
  expect(await stored('tx')).toMatchObject({
    applies: false,
    conflict: { merges: true },
    waiting: { on: 'review' },
  });
  project.repo.commit('list: rename the next one', lines({ 3: 'next', 5: 'theirs' }), OTHER);
  await settle();
  expect((await stored('tx')).waiting.on).toBe('author');
});

test('old mail and a first sync log no events, and unlinking takes the conflict back', async () => {
  await project.add([project.patch('tx', 'port: count', CHANGE)]);
  project.repo.commit('port: trace', RIVAL, OTHER);
  await project.sync();
  expect(await stored('tx')).toMatchObject({ base: null, applies: null });
  await workOnBacklog(project.store);
  expect(await stored('tx')).toMatchObject({ applies: false, waiting: { on: 'author' } });
  await removeRepository(project.store, 1);
  expect(await stored('tx')).toMatchObject({ base: null, applies: null, waiting: { on: 'review' } });
  expect(await project.events()).toEqual([]);
});

test('a landed series gets its base on demand, and the repository is neither obeyed nor touched', async () => {
  const diff = project.diffOf(port(withLines('tx', 3).replace('++;', '++; '))).replace(/^index .*\n/m, '');
  const parent = project.repo.commit('link: other work', LINK, { date: '2020-03-04T00:00:00Z' });
  project.repo.commit('tx: count', port(withLines('tx', 3).replace('++;', '++; ')));
  project.repo.git(['config', 'apply.whitespace', 'error']);
  await project.add([post('tx', diff)]);
  await settle();
  expect((await stored('tx')).base).toBeNull();
  const times = () =>
    readdirSync(project.repo.folder, { recursive: true }).map((name) => [
      name,
      statSync(join(project.repo.folder, String(name))).mtimeMs,
    ]);
  const before = times();
  expect(await asked('tx')).toMatchObject({ base: { commit: parent, evidence: 'landed' }, applies: null });
  expect((await stored('tx')).base.commit).toBe(parent);
  expect(times()).toEqual(before);
});

test('a declared base counts once it has arrived, and another is found after a force-push', async () => {
  const start = head();
  const declared = project.repo.commit('link: other work', LINK, OTHER);
  project.repo.git(['reset', '--quiet', '--hard', start]);
  // A branch that is named like the commit must not stand in for it.
  project.repo.git(['branch', declared.slice(0, 12)]);
  await project.add([post('tx', project.diffOf(CHANGE), { notes: `base-commit: ${declared.slice(0, 12)}` })]);
  const baseAt = async (commit) => {
    project.repo.git(['reset', '--quiet', '--hard', commit]);
    await settle();
    return (await stored('tx')).base;
  };
  expect(await baseAt(start)).toMatchObject({ commit: start, evidence: 'blobs' });
  expect(await baseAt(declared)).toMatchObject({ commit: declared, evidence: 'declared' });
  expect(await baseAt(start)).toMatchObject({ commit: start, evidence: 'blobs' });
});

test('only a whole series has a base, and its landed patches are left out of the check', async () => {
  const [first, second] = [part(1, project.diffOf(CHANGE)), part(2, project.diffOf(LINK))];
  await project.add([first]);
  await settle();
  expect((await asked('part-1')).base).toBeNull();
  await project.add([second]);
  project.repo.commit('step 1', CHANGE);
  await settle();
  expect(await stored('part-1')).toMatchObject({
    landedCount: 1,
    base: { evidence: 'blobs' },
    applies: true,
  });
  await removeMail(project.store, ['part-2@example.org']);
  expect((await stored('part-1')).base).toBeNull();
});

test('a conflict names the patch that fails', async () => {
  await project.add([part(1, project.diffOf(LINK)), part(2, project.diffOf(CHANGE))]);
  project.repo.commit('port: trace', RIVAL, OTHER);
  await settle();
  expect((await stored('part-1')).conflict).toMatchObject({
    patch: 'part-2@example.org',
    file: 'src/port.c',
  });
});

test('a series is worked out again when its dependency arrives, and when that lands', async () => {
  const start = head();
  const dependency = project.patch('tx', 'port: count', CHANGE);
  const landed = project.repo.commit('port: count', CHANGE);
  const diff = project.diffOf(port(withLines('rx', 2, CHANGE['src/port.c'])));
  project.repo.git(['reset', '--quiet', '--hard', start]);
  await project.sync();
  const body = `Based-on: <tx@example.org>\n${patchBody(diff)}`;
  await project.add([mail({ id: 'rx@example.org', subject: '[PATCH] port: receive', body })], 'dev', true);
  await settle();
  expect(await stored('rx')).toMatchObject({ base: null, applies: null });
  expect(await eventsOf('series.base_not_found')).toMatchObject([
    { messageId: 'rx@example.org', base: null },
  ]);
  await project.add([dependency]);
  await settle();
  project.repo.git(['reset', '--quiet', '--hard', landed]);
  await settle();
  expect(await eventsOf('series.base_found')).toMatchObject([
    { base: { commit: start, needs: ['tx@example.org'] }, applies: true, dependsOn: ['tx@example.org'] },
    { base: { commit: landed, needs: [] }, applies: true },
  ]);
  expect(await eventsOf('series.base_not_found')).toHaveLength(1);
});

test('with two branches, a series conflicts only on those that it is meant for', async () => {
  project.repo.git(['branch', 'stable']);
  const named = post('named', project.diffOf(port(withLines('named', 2))), {
    subject: '[PATCH for-main] name the port',
    from: 'Bo <bo@example.org>',
  });
  await project.add([project.patch('tx', 'port: count', CHANGE), named]);
  project.repo.commit('port: trace', RIVAL, OTHER);
  await project.sync(project.repo.folder, { ref: 'stable' });
  await settle(project.repo.folder, { ref: 'main' });
  expect((await stored('tx')).applies).toBe(true);
  expect(await stored('named')).toMatchObject({ base: { ref: 'main' }, conflict: { ref: 'main' } });
});

test('CRLF and binary files apply, and a damaged patch or a path that cannot be written gets no base', async () => {
  project.repo.commit('Add a script', { 'run.bat': 'a\r\nb\r\n' }, BEFORE);
  const created = (path) =>
    `diff --git a/${path} b/${path}\nnew file mode 100644\n--- /dev/null\n+++ b/${path}\n@@ -0,0 +1 @@\n+${path}\n`;
  const diffs = {
    crlf: project.diffOf({ 'run.bat': 'a\r\nc\r\n' }),
    binary: project.diffOf({ 'logo.bin': Buffer.from([0, 1, 2, 255]) }),
    damaged: project.diffOf(CHANGE).replaceAll('\t', '    '),
    outside: created('../outside'),
    hook: created('.git/hooks/post-applypatch'),
    overFile: created('src/port.c'),
    overFolder: created('src'),
    underFile: created('src/port.c/new.c'),
    beside: created('src/new/new.c'),
  };
  await project.add(Object.entries(diffs).map(([id, diff]) => post(id, diff)));
  await settle();
  const outcomes = await Promise.all(Object.keys(diffs).map(stored));
  expect(outcomes.map(({ base, applies }) => base && applies)).toEqual([
    true,
    true,
    ...Array(6).fill(null),
    true,
  ]);
});

test('a series that takes too long is given up, with the reason', async () => {
  await project.add([project.patch('tx', 'port: count', CHANGE)]);
  await project.sync();
  expect(await workOnBacklog(project.store, { timeLimitMs: 0 })).toEqual(['it took over 0 ms']);
  expect(await listBacklog(project.store.read)).toEqual([]);
});

test('work that is cut short has done the latest series, and leaves the others due', async () => {
  const dated = (id, day, file) =>
    post(id, project.diffOf({ [file]: `${id}\n` }), {
      date: `${day} Mar 2020 10:00:00 +0000`,
      from: `${id}@example.org`,
    });
  await project.add([dated('newest', 9, 'a.c'), dated('newer', 8, 'b.c'), dated('old', 2, 'c.c')]);
  await project.sync();
  const ids = await Promise.all(['newest', 'newer', 'old'].map(async (id) => (await rowOf(id)).id));
  expect(await listBacklog(project.store.read)).toEqual(ids);
  const time = new AbortController();
  const options = { until: time.signal, progressed: () => time.abort() };
  expect(await workOnBacklog(project.store, options)).toEqual([]);
  const left = await listBacklog(project.store.read);
  expect(left[0]).toBe(ids[2]);
  expect(left.length).toBeLessThan(3);
});

test('a dependency from a reply gives a base, even beside a patch id that was never mailed', async () => {
  const start = head();
  const dependency = project.patch('tx', 'port: count', CHANGE);
  project.repo.commit('port: count', CHANGE);
  const diff = project.diffOf(port(withLines('rx', 2, CHANGE['src/port.c'])));
  project.repo.git(['reset', '--quiet', '--hard', start]);
  const notes = `prerequisite-patch-id: ${'a'.repeat(40)}`;
  await project.add([dependency, post('rx', diff, { notes, from: 'Bo <bo@example.org>' })]);
  await settle();
  expect((await stored('rx')).base).toBeNull();
  const reply = { id: 'forgot@example.org', subject: 'Re: [PATCH] rx: count', parents: ['rx@example.org'] };
  await project.add([mail({ ...reply, from: 'Bo <bo@example.org>', body: 'Based-on: <tx@example.org>' })]);
  await workOnBacklog(project.store);
  expect(await stored('rx')).toMatchObject({
    base: { commit: start, needs: ['tx@example.org'] },
    dependencyProblems: [{ code: 'missing', blocksMbox: false }],
  });
  expect(await readSeriesMbox(project.store, { row: await rowOf('rx'), dependencies: true })).toHaveLength(2);
});
