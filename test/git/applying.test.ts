// What a series offers to apply, and what it says of git am's chances.
import { triage } from '../../src/archive/tracking/triage.ts';
import { BEFORE, port, source, withLines } from '../support/landing.ts';
import { mail, patchBody } from '../support/mail.ts';
import { messageIdsIn } from '../support/served-archive.ts';
import { useServedProject } from '../support/served-project.ts';

const project = useServedProject();
const OTHER = { author: 'Max Maintainer <max@example.org>', date: '2020-06-01T00:00:00Z' };
const link = (text) => ({ 'lib/link.c': text });
const parts = (...changes) =>
  changes.map((files, at) =>
    project.patch(`p${at + 1}`, '', files, {
      subject: `[PATCH ${at + 1}/${changes.length}] step ${at + 1}`,
      parents: at ? ['p1@example.org'] : [],
    }),
  );

test('what is left of a series applies to the tip, where its whole mbox does not', async () => {
  const first = port(withLines('tx', 3));
  await project.add(parts(first, { 'NEWS.md': 'Rejected.\n' }, link(withLines('rx', 4, source('link')))));
  project.repo.commit('step 1', first);
  await project.sync();
  await triage(project.store, [{ messageId: 'p2@example.org', wholeSeries: false }], {
    state: 'rejected',
    by: 'max',
  });
  expect(await project.series('p1')).toMatchObject({ applies: true, remaining: ['p3@example.org'] });
  expect(await project.text('/dev/p1@example.org/series/')).toMatch(
    /what is left of it.*series\.mbox\?remaining=true&quot; \| git am/s,
  );

  const whole = await project.text('/dev/p1@example.org/series.mbox');
  expect(() => project.repo.git(['apply', '--check'], { input: whole })).toThrow('does not apply');
  const left = await project.text('/dev/p1@example.org/series.mbox?remaining=true&link=true');
  expect(messageIdsIn(left)).toEqual(['p3@example.org']);
  project.repo.git(['am', '--quiet'], { input: left });
  const url = project.repo.git(['log', '-1', '--format=%(trailers:key=Link,valueonly)']).trim();
  expect((await fetch(url)).url).toBe(`${project.url}/all/p3@example.org/`);

  await project.sync();
  expect((await project.get('/dev/p1@example.org/series.mbox?remaining=true')).status).toBe(404);
});

test('the conflict is the one that git am meets, with all its files, though a later patch broke sooner', async () => {
  project.repo.commit('Add a third', { 'lib/lane.c': source('lane') }, BEFORE);
  const both = { ...link(withLines('rx', 2, source('link'))), ...port(withLines('tx', 3)) };
  await project.add(parts(both, { 'lib/lane.c': withLines('up', 2, source('lane')) }));
  const traced = (name) => source(name).replace('log_2(p)', 'trace(p, 2)');
  project.repo.commit('lane: trace', { 'lib/lane.c': traced('lane') }, OTHER);
  const commit = project.repo.commit(
    'Trace the rest',
    { ...link(traced('link')), ...port(traced('port')) },
    OTHER,
  );
  await project.sync();
  expect((await project.series('p1')).conflict).toMatchObject({
    patch: 'p1@example.org',
    commit,
    files: ['lib/link.c', 'src/port.c'],
  });
  expect(await project.text('/dev/p1@example.org/series/')).toContain(
    'Patch 1</a> fails in <code>lib/link.c</code> and <code>src/port.c</code>',
  );
});

test('a patch whose tabs became spaces is damaged once the repository shows it, and its repair names a base', async () => {
  const change = port(withLines('tx', 3));
  const body = patchBody(project.diffOf(change)).replaceAll('\t', '        ');
  await project.add([mail({ id: 'tx@example.org', subject: '[PATCH] port: count', body })]);
  expect(await project.find('is:damaged')).toEqual([]);
  await project.sync();
  expect(await project.series('tx')).toMatchObject({ base: null, patches: [{ damaged: true }] });
  expect(await project.find('is:damaged')).toEqual(['tx@example.org']);
  expect((await project.record('tx')).patch.damage).toEqual(['whitespace']);

  const page = await project.text('/dev/tx@example.org/series/');
  const [, base, url] = /git switch --detach (\w+)\ncurl -fsS (\S+repair\/mbox)/.exec(page);
  project.repo.git(['switch', '--quiet', '--detach', base]);
  project.repo.git(['am', '--quiet'], { input: await (await fetch(url)).text() });
  expect(project.repo.git(['show', 'HEAD:src/port.c'])).toBe(change['src/port.c']);
});

test('a series for another tree is not damaged, and no repair is offered that would be refused', async () => {
  const foreign = project
    .diffOf(port(withLines('tx', 3)))
    .replaceAll('\t', '  ')
    .replaceAll('reset_2', 'other');
  const cut = foreign.split('\n').slice(0, -4).join('\n');
  await project.add(
    [foreign, cut].map((diff, at) =>
      mail({
        id: `m${at}@example.org`,
        subject: `[PATCH] ${at ? 'cut short' : 'port: count'}`,
        body: patchBody(diff),
      }),
    ),
  );
  await project.sync();
  const pages = [
    await project.text('/dev/m0@example.org/series/'),
    await project.text('/dev/m1@example.org/series/'),
  ];
  expect(await project.find('is:damaged')).toEqual(['m1@example.org']);
  expect(pages[0]).toContain('It may be for another tree');
  expect(pages[1]).toContain('cannot be repaired here: at ');
  expect(pages.join()).not.toMatch(/repaired\.mbox|repair\/mbox/);
});

test("a file is given before and after a patch, with the series' earlier patches applied", async () => {
  const [first, second] = [withLines('tx', 3), withLines('rx', 2, withLines('tx', 3), 4)];
  const mails = parts(port(first), port(first));
  project.repo.commit('Unpublished', port(first));
  mails[1] = parts(link('x\n'), { ...port(second), 'src/new.c': 'int fresh;\n' })[1];
  project.repo.git(['reset', '--quiet', '--hard', 'HEAD^']);
  await project.add(mails);
  await project.sync(undefined, { publish: true });
  const file = (index, side) => project.text(`/api/v1/messages/p2@example.org/files/${index}/${side}`);
  expect([await file(1, 'before'), await file(1, 'after'), await file(0, 'after')]).toEqual([
    first,
    second,
    'int fresh;\n',
  ]);
  expect(await file(0, 'before')).toContain('there is no file src/new.c before this patch');
  expect(await file(2, 'after')).toContain('has no file 3');
});
