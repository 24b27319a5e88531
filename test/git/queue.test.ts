// How landings, revisions, people's states and corrections outrank each other.
import { reindex } from '../../src/archive/admin/reindex.ts';
import { extract } from '../../src/archive/parse/extract.ts';
import { correct } from '../../src/archive/tracking/corrections.ts';
import { triage } from '../../src/archive/tracking/triage.ts';
import { readQueue } from '../../src/archive/search/queue.ts';
import { source, useProject } from '../support/landing.ts';
import { mail } from '../support/mail.ts';

const project = useProject();
const PORT = { 'src/port.c': source().replaceAll('log_', 'trace_') };
const LINK = { 'lib/link.c': source('link').replaceAll('reset_', 'restart_') };
const idOf = (id) => `${id}@example.org`;
const stateOf = async (id) => (await project.record(id)).state;
const set = (id, state) =>
  triage(project.store, [{ messageId: idOf(id), wholeSeries: false }], { state, note: null, by: 'max' });
const say = (id, kind, target = null) =>
  correct(project.store, idOf(id), { kind, target, note: null, by: 'max' });
const secondVersion = () =>
  project.patch('v2', '', PORT, { subject: '[PATCH v2] port: trace', date: '9 Mar 2020 10:00:00 +0000' });

test('a later revision outranks an open state, but not one that was set after it', async () => {
  await project.add([project.patch('v1', 'port: trace', PORT)]);
  await set('v1', 'changes-requested');
  await project.add([secondVersion()]);
  expect(await project.record('v1')).toMatchObject({
    state: 'superseded',
    stateReason: { code: 'revised', source: idOf('v2') },
  });
  await set('v1', 'under-review');
  await reindex(project.store, extract);
  expect(await stateOf('v1')).toBe('under-review');
});

test.each([
  ['under-review', 'accepted'],
  ['awaiting-upstream', 'accepted'],
  ['rejected', 'rejected'],
])('a patch that was %s is %s once it lands', async (before, after) => {
  await project.add([project.patch('p', 'port: trace', PORT)]);
  await set('p', before);
  project.repo.commit('port: trace', PORT);
  await project.sync();
  expect(await stateOf('p')).toBe(after);
});

test('a partly landed series waits on its author, and closing it leaves the landed patch alone', async () => {
  const part = (at, title, files) =>
    project.patch(`s${at}`, '', files, { subject: `[PATCH ${at}/2] ${title}`, parents: [idOf('s0')] });
  await project.add([
    mail({ id: idOf('s0'), subject: '[PATCH 0/2] Rework' }),
    part(1, 'port: trace', PORT),
    part(2, 'link: restart', LINK),
  ]);
  project.repo.commit('port: trace', PORT);
  await project.sync();
  expect((await readQueue(project.store, { q: 'is:partly-landed', limit: 9 })).items).toMatchObject([
    { landedCount: 1, waiting: { on: 'author', source: idOf('s1') } },
  ]);
  expect((await set('s0', 'rejected')).items.map(({ state }) => state)).toEqual([
    'rejected',
    'accepted',
    'rejected',
  ]);
});

test('corrections of a revision outrank the rules, outlast a reindex and can be withdrawn', async () => {
  const other = project.patch('other', 'link: restart', LINK, { date: '20 Mar 2020 10:00:00 +0000' });
  await project.add([project.patch('v1', 'port: trace', PORT), secondVersion(), other]);
  await say('v2', 'not-revises', idOf('v1'));
  await say('other', 'revises', idOf('v2'));
  const states = async () => [
    await stateOf('v1'),
    await stateOf('v2'),
    (await project.record('other')).series.previous,
  ];
  expect(await states()).toEqual(['new', 'superseded', idOf('v2')]);
  await reindex(project.store, extract);
  expect(await states()).toEqual(['new', 'superseded', idOf('v2')]);
  await say('v2', 'auto');
  await say('other', 'auto');
  expect(await states()).toEqual(['superseded', 'new', null]);
  await expect(say('v1', 'revises', idOf('v1'))).rejects.toThrow('cannot revise itself');
});

test('corrections of a landing do so too', async () => {
  await project.add([
    project.patch('port', 'port: trace', PORT),
    project.patch('link', 'link: restart', LINK),
  ]);
  project.repo.commit('port: trace', PORT);
  const commit = project.repo.commit('Do it another way', { NOTES: 'Restart by hand.\n' });
  await project.sync();
  await say('port', 'not-landed');
  await say('link', 'landed', commit.slice(0, 10));
  await reindex(project.store, extract);
  expect(await stateOf('port')).toBe('new');
  expect((await project.record('link')).landed).toMatchObject([{ commit, evidence: 'correction' }]);
  await say('port', 'auto');
  await say('link', 'auto');
  expect([await stateOf('port'), await stateOf('link')]).toEqual(['accepted', 'new']);
  await expect(say('link', 'landed', 'abcdef12')).rejects.toThrow('no linked repository has the commit');
});
