import { reindex } from '../../src/archive/admin/reindex.ts';
import { createToken } from '../../src/archive/access/tokens.ts';
import { extract } from '../../src/archive/parse/extract.ts';
import { requireMail } from '../../src/archive/read/mail.ts';
import { readSeries } from '../../src/archive/read/series-record.ts';
import { inAction } from '../../src/archive/tracking/action.ts';
import { annotate } from '../../src/archive/tracking/annotate.ts';
import { addCheck } from '../../src/archive/tracking/checks.ts';
import { correct } from '../../src/archive/tracking/corrections.ts';
import { DECISION } from '../../src/archive/tracking/decisions.ts';
import { DELEGATION } from '../../src/archive/tracking/delegations.ts';
import { lastActionId, readHistory, undo } from '../../src/archive/tracking/history.ts';
import { findTargets } from '../../src/archive/tracking/targets.ts';
import { triage } from '../../src/archive/tracking/triage.ts';
import { useArchive } from '../support/archive.ts';
import { series } from '../support/mail.ts';

const archive = useArchive();
const id = (name) => `${name}@example.org`;
const target = (name) => ({ messageId: id(name), wholeSeries: false });
const set = (name, change, by: any = 'max', options = {}) =>
  triage(archive.store, [target(name)], { ...change, by }, options);
const say = (name, kind, other, by: any = 'max') =>
  correct(archive.store, id(name), { kind, target: other && id(other), note: null, by });
const row = (name) => requireMail(archive.store.read, id(name));
const history = async (name) => readHistory(archive.store.read, await row(name));
const everything = async () => [
  await archive.records(),
  await readSeries(archive.store.read, await row('port-0')),
];

beforeEach(async () => {
  await archive.add([...series('port'), ...series('lane')]);
  for (const name of ['max', 'eve']) await createToken(archive.store, name, ['state']);
});

test('undoing each kind of write, last to first, passes back through every earlier picture', async () => {
  const bulk = async (q, change) =>
    triage(archive.store, (await findTargets(archive.store, { q })).targets, { ...change, by: 'eve' });
  const steps = [];
  for (const write of [
    () => set('port-1', { state: 'changes-requested', note: 'Split it' }),
    () => set('port-2', { delegate: 'eve' }),
    () => bulk('is:patch', { state: 'under-review', delegate: 'max' }),
    () => set('port-0', { state: 'auto', delegate: null }),
    () => say('lane-1', 'revises', 'port-2'),
    () => say('lane-1', 'not-revises', 'port-1'),
    () => say('lane-1', 'revises', 'port-2'),
    () => say('lane-0', 'auto', null),
  ]) {
    const before = await everything();
    steps.unshift({ before, action: (await write()).action });
    expect(await everything()).not.toEqual(before);
  }
  for (const { before, action } of steps) {
    await undo(archive.store, action, 'eve');
    expect(await everything()).toEqual(before);
  }
  await reindex(archive.store, extract);
  expect(await everything()).toEqual(steps.at(-1).before);
});

test('one history shows who did what, and who undid it', async () => {
  await set('port-0', { delegate: 'eve', note: 'Yours' });
  await undo(archive.store, (await set('port-1', { state: 'rejected' }, 'eve')).action, 'max');
  await addCheck(archive.store, target('port-2'), { context: 'build', state: 'fail' }, 'ci');
  expect(await history('port-0')).toMatchObject([
    { by: 'max', text: 'handed it to eve', note: 'Yours', messageIds: { length: 3 }, undone: null },
    { by: 'eve', text: 'set rejected', undone: { by: 'max' } },
    { by: 'ci', kind: 'check' },
  ]);
  expect(
    (await archive.events()).filter(({ type }) => type === 'patch.state_changed').at(-1).data,
  ).toMatchObject({
    state: 'new',
    previousState: 'rejected',
    by: 'max',
  });
});

test('a write or an undo that would overwrite an unseen one is refused, and says what that was', async () => {
  const lastAction = await lastActionId(archive.store.read);
  const { action } = await set('port-2', { state: 'rejected' }, 'eve');
  await expect(set('port-0', { state: 'accepted', delegate: 'max' }, 'max', { lastAction })).rejects.toThrow(
    'eve set rejected',
  );
  expect(await history('port-0')).toHaveLength(1);
  await set('port-2', { delegate: 'max' }, 'max', { lastAction });
  await set('port-1', { state: 'accepted' }, 'max', { lastAction });

  const later = await set('port-2', { state: 'deferred' });
  await expect(undo(archive.store, action, 'eve')).rejects.toThrow('max set deferred');
  await undo(archive.store, later.action, 'max');
  await expect(undo(archive.store, later.action, 'eve')).rejects.toThrow('which max undid');
  await expect(set('port-2', { state: 'rfc' }, 'eve', { lastAction: later.action })).rejects.toThrow(
    'which max undid',
  );
  await set('port-0', { delegate: 'eve' });
  expect((await history('port-1')).at(-1)).toMatchObject({ messageIds: [id('port-1')], mailCount: 3 });
  await expect(undo(archive.store, 999, 'eve')).rejects.toThrow('no action 999');
});

test('a limited token writes only on mail that reached one of its lists', async () => {
  await archive.add([...series('lane'), series('port')[1], ...series('net')], 'net');
  const ned = { name: 'ned', lists: ['net'] };
  const { action } = await say('net-0', 'revises', 'port-0');
  const before = await everything();
  for (const write of [
    () => set('port-2', { state: 'rejected' }, ned),
    () => set('port-2', { delegate: 'eve' }, ned),
    () => triage(archive.store, [{ ...target('port-1'), wholeSeries: true }], { state: 'rejected', by: ned }),
    () => addCheck(archive.store, target('port-2'), { context: 'build', state: 'fail' }, ned),
    () => say('port-2', 'not-landed', null, ned),
    () => say('lane-0', 'revises', 'port-1', ned),
    () => say('net-0', 'auto', null, ned),
    () => undo(archive.store, action, ned),
  ])
    await expect(write()).rejects.toThrow('may write only on net');
  expect(await everything()).toEqual(before);
  expect((await set('lane-0', { state: 'rfc' }, ned)).items).toHaveLength(3);
});

test('a query stands for its patches, or with is:series for whole series, and a dry run stores nothing', async () => {
  const dryRun = async (q) =>
    triage(
      archive.store,
      (await findTargets(archive.store, { q })).targets,
      { state: 'deferred', by: 'max' },
      { dryRun: true },
    );
  expect(await dryRun('s:port NOT file:port-1.c')).toEqual({
    action: null,
    items: [{ messageId: id('port-2'), state: 'deferred', delegate: null }],
  });
  expect((await dryRun('is:series file:lane-2.c')).items).toHaveLength(3);
  expect((await dryRun('nothing')).items).toEqual([]);
  await expect(dryRun(' ')).rejects.toThrow('the query is empty');
  expect([await archive.find('state:deferred'), await archive.events(), await history('port-0')]).toEqual([
    [],
    [],
    [],
  ]);
});

test('what was done in another system keeps its actor and time, and logs no events', async () => {
  await inAction(archive.store, 'old hand', { originalTime: Date.UTC(2020, 3) }, async (action) => {
    await annotate(action, DECISION, [target('port-1')], { state: 'rejected', note: null });
    return annotate(action, DELEGATION, [target('port-1')], { delegate: 'no token', note: null });
  });
  const done = { by: 'old hand', date: '2020-04-01T00:00:00.000Z' };
  expect(await history('port-1')).toMatchObject([done, done]);
  expect(await archive.events()).toEqual([]);
  await expect(set('port-1', { delegate: 'no token' })).rejects.toThrow('expected the name of a valid token');
});
