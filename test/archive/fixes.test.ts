import { join } from 'node:path';
import { reindex } from '../../src/archive/admin/reindex.ts';
import { removeMail } from '../../src/archive/admin/remove.ts';
import { extract } from '../../src/archive/parse/extract.ts';
import { addRepository } from '../../src/archive/repositories/repositories.ts';
import { syncRepository } from '../../src/archive/repositories/sync.ts';
import { findNamedCommit } from '../../src/archive/references/commits.ts';
import { BEFORE, port, source, withLines } from '../support/landing.ts';
import { diff, mail, patchBody, series } from '../support/mail.ts';
import { createRepository } from '../support/repository.ts';
import { useServedArchive } from '../support/served-archive.ts';

const site = useServedArchive();
const id = (name) => `${name}@example.org`;
const record = (name) => site.json(`/api/v1/messages/${id(name)}`);
const page = async (name) => (await site.call(`/dev/${id(name)}/`)).text();
const fixesInMbox = async (name) =>
  (await (await site.call(`/api/v1/series/${id(name)}/mbox`)).text()).match(/^Fixes: .*/gm) ?? [];
const patch = (
  name,
  subject,
  day,
  trailer = '',
  change = diff(`${name}.c`, `old ${name}`, `new ${name}`),
  fields = {},
) =>
  mail({
    id: id(name),
    subject,
    date: `${day} Mar 2020 10:00:00 +0000`,
    body: `${trailer}\n${patchBody(change)}`,
    ...fields,
  });
const reply = (name, parent, body) =>
  mail({
    id: id(name),
    subject: 'Re: it',
    from: 'Grace <grace@example.org>',
    date: '20 Mar 2020 10:00:00 +0000',
    parents: [id(parent)],
    body,
  });
const TRAILER = 'Fixes: 0a1b2c3d4e5f ("port: count")';

test('a fix is linked once its commit is synced, and shows as landed once it lands', async () => {
  const repo = createRepository(join(site.folder, 'repo'));
  repo.commit('Start', port(source()), BEFORE);
  const [broken, fixed] = [port(withLines('count', 3)), port(withLines('guard', 3, withLines('count', 3)))];
  const original = patch('bug', '[PATCH] port: count', 1, '', repo.diffOf(broken));
  const commit = repo.commit('port: count packets', broken);
  const trailer = `Fixes: ${commit.slice(0, 8)}${/[a-f]/.test(commit.slice(0, 8)) ? '' : ' ("x")'}`;
  await site.add([
    original,
    patch('fix', '[PATCH] port: guard', 6, trailer, repo.diffOf(fixed)),
    patch('fix-v2', '[PATCH v2] port: guard', 7, trailer, repo.diffOf(fixed)),
    patch('rebased', '[PATCH] link: other', 8, 'Fixes: 0a1b2c3d4e5f ("port: count packets")'),
  ]);
  expect((await record('bug')).fixedBy).toEqual([]);

  const repository = await addRepository(site.store, { list: 'dev', path: repo.folder, ref: 'HEAD' });
  await syncRepository(site.store, repository.id);
  expect((await record('fix')).fixes).toMatchObject([{ messageId: id('bug'), evidence: 'commit' }]);
  expect((await record('bug')).fixedBy).toMatchObject([
    { messageId: id('fix-v2'), commit: null, evidence: 'commit' },
    { messageId: id('rebased'), evidence: 'title' },
  ]);
  expect(await page('bug')).not.toContain('Later fixed by');

  const landed = repo.commit('port: guard', fixed, { date: '2020-03-09T10:00:00Z' });
  await syncRepository(site.store, repository.id);
  expect((await record('bug')).fixedBy).toMatchObject([
    { messageId: id('fix-v2'), commit: landed },
    { commit: null },
  ]);
  expect(await page('bug')).toMatch(/Later fixed by.*fix-v2@example.org.*Proposed fixes.*title only/s);
});

test('an abbreviation that fits two commits names neither, unless the title tells', async () => {
  site.isDamaged('its commits are of no repository');
  const commits = ['one', 'two'].map((title, at) => ({
    repository: 1,
    hash: `0a1b2c3${at}`.padEnd(40, '0'),
    committed: 0,
    title,
  }));
  await site.store.write((db) => db.insertInto('commits').values(commits).execute());
  expect(await findNamedCommit(site.store.read, '0a1b2c3')).toBeUndefined();
  expect((await findNamedCommit(site.store.read, '0a1b2c3', 'two')).commit).toBe(commits[1].hash);
});

test('without a repository, a title names the last revision of the one earlier patch that has it', async () => {
  await site.add([
    patch('fix', '[PATCH] link: guard', 9, TRAILER),
    patch('bug', '[PATCH] port: count', 1, '', diff()),
    patch('bug-v2', '[PATCH v2] port: count', 2, '', diff()),
    patch('after', '[PATCH] port: count', 12, '', undefined, { from: 'Eve <eve@example.org>' }),
  ]);
  expect((await record('fix')).fixes).toMatchObject([{ messageId: id('bug-v2'), evidence: 'title' }]);
  expect((await record('bug-v2')).fixedBy).toHaveLength(1);
  await site.add([
    patch('unrelated', '[PATCH] port: count', 3, '', undefined, { from: 'Bob <bob@example.org>' }),
  ]);
  expect((await record('fix')).fixes).toMatchObject([{ messageId: null, evidence: null }]);
});

test("a reply's trailer goes into the mbox once, whenever it arrives, and leaves with the reply", async () => {
  await site.add([reply('early', 'fix', `${TRAILER}\n`)]);
  await site.add([patch('fix', '[PATCH] link: guard', 9, 'Fixes: abcdef12 ("link: add")')]);
  await site.add([reply('again', 'fix', 'Fixes: abcdef123456 ("link: add")\nFixes: 0a1b2c3d\n')]);
  await reindex(site.store, extract);
  expect(await fixesInMbox('fix')).toEqual(['Fixes: abcdef12 ("link: add")', 'Fixes: 0a1b2c3d']);
  await removeMail(site.store, [id('again')]);
  expect((await fixesInMbox('fix'))[1]).toBe(TRAILER);
  expect((await record('fix')).fixes[1].source).toBe(id('early'));
  await removeMail(site.store, [id('early')]);
  expect(await fixesInMbox('fix')).toHaveLength(1);
});

test("a reply to a cover counts only for a single patch, and a report of the patch's own bug never", async () => {
  await site.add([...series('port'), ...series('link', { count: 1 })]);
  await site.add([
    reply('a', 'port-0', `${TRAILER}\n`),
    reply('b', 'link-0', `${TRAILER}\n`),
    reply('c', 'port-1', 'Fixes: abcdef12 ("port: rework part 1 of the driver")\n'),
  ]);
  expect(await fixesInMbox('port-0')).toEqual([]);
  expect(await fixesInMbox('link-0')).toEqual([TRAILER]);
});
