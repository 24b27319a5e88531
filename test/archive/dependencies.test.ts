import { join } from 'node:path';
import fc from 'fast-check';
import { reindex } from '../../src/archive/admin/reindex.ts';
import { removeMail } from '../../src/archive/admin/remove.ts';
import { extract } from '../../src/archive/parse/extract.ts';
import { addRepository } from '../../src/archive/repositories/repositories.ts';
import { syncRepository } from '../../src/archive/repositories/sync.ts';
import { requireMail } from '../../src/archive/read/mail.ts';
import { MAX_DEPENDENCIES, planDependencies } from '../../src/archive/references/plan.ts';
import { BEFORE, port, source, withLines } from '../support/landing.ts';
import { diff, mail, patchBody, series } from '../support/mail.ts';
import { createRepository } from '../support/repository.ts';
import { messageIdsIn, useServedArchive } from '../support/served-archive.ts';

const site = useServedArchive();
const id = (name) => `${name}@example.org`;
const record = (name) => site.json(`/api/v1/series/${id(name)}`);
const page = async (name) => (await site.call(`/dev/${id(name)}/series/`)).text();
const download = (name) => site.call(`/api/v1/series/${id(name)}/mbox?dependencies=true`);
const applied = async (name) =>
  messageIdsIn(await (await download(name)).text()).map((each) => each.split('@')[0]);
const patchIdOf = async (name) => (await site.json(`/api/v1/messages/${id(name)}`)).patch.patchId;
const patch = (name, lines = '', fields = {}) =>
  mail({
    id: id(name),
    subject: `[PATCH] ${name}: change`,
    date: '9 Mar 2020 10:00:00 +0000',
    body: patchBody(`${diff(`${name}/${name}.c`, `old ${name}`, `new ${name}`)}\n${lines}\n`),
    ...fields,
  });
const needing = (name, ...others) =>
  patch(name, others.map((other) => `Based-on: <${id(other)}>`).join('\n'));

test.each(
  fc
    .sample(fc.shuffledSubarray([0, 1, 2, 3, 4], { minLength: 5 }), { seed: 3, numRuns: 3 })
    .map((order) => [order]),
)('dependencies come first, each once, when mail arrives in the order %j', async (order) => {
  const mails = [...series('port'), needing('mid', 'port-1'), needing('top', 'mid', 'port-0')];
  for (const at of order) await site.add([mails[at]]);
  expect((await record('top')).dependsOn).toEqual([id('mid'), id('port-0')]);
  expect(await applied('top')).toEqual(['port-1', 'port-2', 'mid', 'top']);
  expect((await record('port-0')).neededBy.map(({ key }) => key)).toEqual([id('mid'), id('top')]);
});

test('pages link both ways, and only the option adds the dependencies', async () => {
  await site.add([...series('port'), ...series('port', { version: 2 }), needing('top', 'port-0')]);
  expect((await record('top')).dependencies).toMatchObject([
    { landed: false, newerRevision: id('port-v2-0') },
  ]);
  expect(await page('top')).toContain(`href="/dev/${id('port-0')}/series/"`);
  expect(await page('port-0')).toMatch(/href="\/dev\/top@example.org\/series\/".*claim/s);
  const mbox = async (query) =>
    messageIdsIn(await (await site.call(`/dev/${id('top')}/series.mbox${query}`)).text());
  expect(await mbox('')).toHaveLength(1);
  expect(await mbox('?dependencies=true')).toHaveLength(3);
});

test('a dependency survives a reindex, and is missing once it is removed', async () => {
  await site.add([patch('low'), needing('mid', 'low'), needing('top', 'mid')]);
  await reindex(site.store, extract);
  expect(await applied('top')).toEqual(['low', 'mid', 'top']);
  const stamp = async () =>
    (await planDependencies(site.store.read, (await requireMail(site.store.read, id('top'))).id)).stamp;
  const before = await stamp();
  await removeMail(site.store, [id('low')]);
  expect(await stamp()).not.toBe(before);
  expect(await record('top')).toMatchObject({
    dependencyProblems: [{ code: 'missing', series: [id('mid')] }],
  });
  expect(await page('mid')).toContain('which the archive lacks');
  const refusal = await download('top');
  expect([refusal.status, await refusal.text()]).toEqual([422, expect.stringContaining(id('low'))]);
});

const chain = Array.from({ length: MAX_DEPENDENCIES.DEPTH + 1 }, (_, at) => needing(`n${at}`, `n${at + 1}`));
test.each([
  ['cycle', [needing('top', 'other'), needing('other', 'top')]],
  ['cycle', [needing('top', 'top')]],
  ['incomplete', [needing('top', 'port-0'), ...series('port').slice(0, 2)]],
  ['too-many', [needing('top', 'n0'), ...chain]],
])('the problem "%s" is shown, and refuses the mbox', async (code, mails) => {
  await site.add(mails);
  expect((await record('top')).dependencyProblems).toMatchObject([{ code }]);
  expect((await download('top')).status).toBe(422);
});

test('a patch id names one patch, and a later copy with an earlier Date does not take it over', async () => {
  await site.add(series('port'));
  await site.add([patch('top', `prerequisite-patch-id: ${await patchIdOf('port-1')}`)]);
  const copy = (name, date, headers = {}) =>
    patch(name, '', { from: 'Eve <eve@example.org>', date, headers, body: patchBody(diff('src/port-1.c')) });
  await site.add([
    copy('later', '5 Mar 2020 10:00:00 +0000'),
    copy('backdated', '1 Feb 2020 10:00:00 +0000', {
      Received: 'by mx.example.org; 6 Mar 2020 10:00:00 +0000',
    }),
  ]);
  expect(await applied('top')).toEqual(['port-1', 'top']);
  expect((await record('later')).neededBy).toEqual([]);
});

test("a change-id names its first sender's revision, and covers the patch ids under it", async () => {
  const revision = (name, version, from?) =>
    patch(name, '---\nchange-id: port-1', {
      subject: `[PATCH v${version}] port: change`,
      date: `${version} Mar 2020 10:00:00 +0000`,
      from,
    });
  await site.add([
    revision('one', 1),
    revision('two', 2),
    revision('three', 3, 'Eve <eve@example.org>'),
    patch('first', `prerequisite-change-id: port-1:v1\nprerequisite-patch-id: ${'a'.repeat(40)}`),
    patch('any', 'prerequisite-change-id: port-1'),
    patch('third', 'prerequisite-change-id: port-1:v3'),
  ]);
  expect(await applied('first')).toEqual(['one', 'first']);
  expect(await applied('any')).toEqual(['two', 'any']);
  expect(await record('third')).toMatchObject({ dependsOn: [], dependencyProblems: [{ code: 'missing' }] });
});

test('a stranger cannot supply a missing change-id afterwards', async () => {
  const fields = { from: 'Eve <eve@example.org>', date: '10 Mar 2020 10:00:00 +0000' };
  await site.add([
    patch('top', 'prerequisite-change-id: port-1:v1'),
    patch('low', '---\nchange-id: port-1', fields),
  ]);
  expect(await record('top')).toMatchObject({ dependsOn: [], dependencyProblems: [{ code: 'missing' }] });
});

test("Patchwork's ids name a series, and the claims on it are bounded", async () => {
  await site.add(series('port'));
  const listed = await site.patch(id('port-2'));
  const claims = Array.from({ length: 11 }, (_, at) => patch(`p${at}`, `Depends-on: patch-${listed.id}`));
  await site.add([...claims, patch('top', `Depends-on: series-${listed.series[0].id}`)]);
  for (const name of ['p0', 'top']) expect((await record(name)).dependsOn).toEqual([id('port-0')]);
  const { neededBy, hasMoreNeededBy } = await record('port-0');
  expect([neededBy.length, hasMoreNeededBy]).toEqual([10, true]);
});

test("git's own prerequisites apply with git am, and are left out once they have landed", async () => {
  const repo = createRepository(join(site.folder, 'repo'));
  const start = repo.commit('Start', port(source()), BEFORE);
  const lower = repo.commit('port: count', port(withLines('count', 3)));
  repo.commit('port: trace', port(withLines('trace', 3, withLines('count', 3))));
  const sent = (name, ...args) =>
    Buffer.from(
      repo
        .git(['format-patch', '--stdout', '-1', `--add-header=Message-ID: <${id(name)}>`, ...args])
        .replace(/^From .*\n/, ''),
    );
  await site.add([
    sent('top', `--base=${start}`),
    sent('low', lower),
    patch('named', `Depends-on: ${lower.slice(0, 12)}`),
  ]);
  repo.git(['reset', '--quiet', '--hard', start]);
  repo.git(['am'], { input: await (await download('top')).text() });
  expect(repo.git(['log', '--format=%s'])).toBe('port: trace\nport: count\nStart\n');

  repo.git(['reset', '--quiet', '--hard', lower]);
  await syncRepository(
    site.store,
    (await addRepository(site.store, { list: 'dev', path: repo.folder, ref: 'HEAD' })).id,
  );
  for (const name of ['top', 'named']) {
    expect((await record(name)).dependencies).toMatchObject([
      { key: id('low'), landed: true, patches: [{ commit: lower }] },
    ]);
    expect(await applied(name)).toEqual([name]);
  }
});

test("a reply adds a dependency only if it is from the series' sender, and not a quote", async () => {
  const reply = (name, body, fields = {}) =>
    mail({ id: id(name), subject: 'Re: [PATCH] top: change', parents: [id('top')], body, ...fields });
  await site.add([patch('low'), patch('other'), patch('top')]);
  await site.add([
    reply('stranger', `Based-on: <${id('other')}>`, { from: 'Eve <eve@example.org>' }),
    reply('forgot', `> Based-on: <${id('other')}>\n\nNo, I forgot this:\n\nBased-on: <${id('low')}>`),
  ]);
  expect((await record('top')).dependsOn).toEqual([id('low')]);
  expect(await applied('top')).toEqual(['low', 'top']);
  expect((await record('low')).neededBy).toMatchObject([{ key: id('top') }]);
  expect((await record('other')).neededBy).toEqual([]);
});
