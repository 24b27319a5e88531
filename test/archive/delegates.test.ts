import fc from 'fast-check';
import { removeMail } from '../../src/archive/admin/remove.ts';
import { createToken } from '../../src/archive/access/tokens.ts';
import { correct } from '../../src/archive/tracking/corrections.ts';
import { removeRule, setRule } from '../../src/archive/tracking/delegation-rules.ts';
import { chooseRule } from '../../src/archive/settle/path-rules.ts';
import { triage } from '../../src/archive/tracking/triage.ts';
import { openArchive, useArchive } from '../support/archive.ts';
import { series } from '../support/mail.ts';

const archive = useArchive();
const hand = (name, delegate, { store } = archive) =>
  triage(store, [{ messageId: `${name}@example.org`, wholeSeries: false }], { delegate, by: 'max' });
const rule = (path, delegate, list = 'dev', { store } = archive) =>
  setRule(store, { list, path, delegate }, 'max');
const delegates = async (of = archive) =>
  Object.fromEntries(
    (await of.records()).flatMap(({ messageId, delegate }) =>
      delegate ? [[messageId.split('@')[0], delegate]] : [],
    ),
  );
async function addUsers({ store }) {
  for (const name of ['max', 'eve']) await createToken(store, name, ['state']);
}
beforeEach(() => addUsers(archive));

test.each([
  [['lib/a.c'], 'lib'],
  [['testcases/lib/a.c', 'library.c'], undefined],
  [['lib/net/a.c'], 'net'],
  [['doc/deep/a.rst'], 'doc'],
  [['lib/a.c', 'lib/b.c', 'lib/net/a.c'], 'lib'],
  [['lib/a.c', 'lib/net/a.c', 'other.c'], 'net'],
  [['drivers/x/ib_core/a.c'], 'ib'],
])('the rules hand %j to %s', (files, expected) => {
  const paths = { lib: 'lib', net: 'lib/net/', doc: '*.rst', ib: 'drivers/*/ib_*/' };
  const rules = Object.entries(paths).map(([delegate, path]) => ({ delegate, path }));
  expect(chooseRule(rules, files)?.delegate).toBe(expected);
});

test('a rule holds for old and new mail of its list, until a person says otherwise', async () => {
  await archive.add(series('port'));
  await archive.add(series('net'), 'net');
  expect(await rule('./src/', 'EVE')).toMatchObject({ path: 'src/', delegate: 'eve', changed: 2 });
  await archive.add(series('lane', { count: 1 }), 'dev', true);
  await hand('port-1', 'max');
  await hand('port-2', null);
  expect(await delegates()).toEqual({ 'port-1': 'max', 'lane-0': 'eve', 'lane-1': 'eve' });
  expect([await archive.find('delegate:MAX'), await archive.find('delegate:none list:dev is:patch')]).toEqual(
    [['port-1@example.org'], ['port-2@example.org']],
  );
  expect(await archive.find('is:series delegate:max')).toEqual(['port-0@example.org']);
  const events = (await archive.events()).filter(({ type }) => type === 'patch.delegated');
  expect(events.map(({ data }) => [data.previousDelegate, data.delegate, data.by]).slice(2)).toEqual([
    [null, 'eve', null],
    ['eve', 'max', 'max'],
    ['eve', null, 'max'],
  ]);

  await hand('port-2', { auto: true });
  expect(await delegates()).toMatchObject({ 'port-2': 'eve' });
  await removeRule(archive.store, { list: 'dev', path: 'src/' }, 'max');
  expect(await delegates()).toEqual({ 'port-1': 'max' });
  await expect(
    setRule(archive.store, { list: 'dev', path: 'src', delegate: 'eve' }, { name: 'ned', lists: ['net'] }),
  ).rejects.toThrow('only on net');
});

test('a new revision stays with the delegate of its series or patch, for as long as it is one', async () => {
  await archive.add([...series('port'), ...series('lane')]);
  await hand('port-0', 'eve');
  await hand('lane-2', 'max');
  await archive.add(
    [...series('port', { version: 2, count: 3 }), ...series('lane', { version: 2 })],
    'dev',
    true,
  );
  const inV2 = async () =>
    Object.entries(await delegates())
      .flatMap(([name, to]) => (name.includes('v2') ? `${name} ${to}` : []))
      .sort();
  expect(await inV2()).toEqual([
    'lane-v2-2 max',
    'port-v2-0 eve',
    'port-v2-1 eve',
    'port-v2-2 eve',
    'port-v2-3 eve',
  ]);

  await correct(archive.store, 'port-v2-0@example.org', {
    kind: 'not-revises',
    target: 'port-0@example.org',
    note: null,
    by: 'max',
  });
  await removeMail(archive.store, ['lane-2@example.org']);
  expect(await inV2()).toEqual([]);
});

test('the order of mail does not change a delegate', async () => {
  const [cover, ...rest] = [1, 2, 3].flatMap((version) => series('port', { version }));
  const mails = [...rest, ...series('lane')];
  for (const order of fc.sample(fc.shuffledSubarray(mails, { minLength: mails.length }), {
    seed: 13,
    numRuns: 3,
  })) {
    const other = await openArchive();
    await addUsers(other);
    await other.add([cover]);
    await hand('port-0', 'eve', other);
    for (const [at, each] of order.entries()) {
      if (at === 5) await rule('src/*-2.c', 'max', 'dev', other);
      await other.add([each]);
    }
    const { 'lane-2': byRule, ...handed } = await delegates(other);
    await other.close();
    expect([byRule, Object.values(handed)]).toEqual(['max', Array(9).fill('eve')]);
  }
});

test('a copy that reaches a second list comes under its rules', async () => {
  await rule('src/', 'eve', 'net');
  await archive.add(series('port', { count: 1 }));
  await archive.add(series('port', { count: 1, headers: { 'List-Id': '<net.example.org>' } }), 'net', true);
  expect(await delegates()).toEqual({ 'port-0': 'eve', 'port-1': 'eve' });
  expect(await archive.events()).toMatchObject([{ type: 'patch.delegated' }]);
});
