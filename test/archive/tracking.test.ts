import { requireMail } from '../../src/archive/read/mail.ts';
import { addCheck, readChecks } from '../../src/archive/tracking/checks.ts';
import { readDecisions } from '../../src/archive/tracking/decisions.ts';
import { triage } from '../../src/archive/tracking/triage.ts';
import { useArchive } from '../support/archive.ts';
import { mail, series } from '../support/mail.ts';

const archive = useArchive();
const target = (name, wholeSeries = false) => ({ messageId: `${name}@example.org`, wholeSeries });
const set = async (to, state, by = 'max') =>
  (await triage(archive.store, [to], { state: state ?? 'auto', by })).items;
const names = async (q) => (await archive.find(q)).map((id) => id.split('@')[0]).sort();
const row = (name) => requireMail(archive.store.read, `${name}@example.org`);
beforeEach(() => archive.add(series('port')));

test("a person's state outranks a computed one until it is handed back", async () => {
  await set(target('port-1'), 'accepted');
  await archive.add(series('port', { version: 2 }));
  expect(await names('state:accepted')).toEqual(['port-1']);
  expect(await names('state:superseded')).toEqual(['port-0', 'port-2']);

  expect(await set(target('port-1'), null, 'ada')).toMatchObject([
    { messageId: 'port-1@example.org', state: 'superseded' },
  ]);
  expect(await readDecisions(archive.store.read, await row('port-1'))).toMatchObject([
    { state: 'accepted', by: 'max', date: expect.stringMatching(/Z$/) },
    { state: null, by: 'ada' },
  ]);
});

test('a state is set on a whole series, and only changes are reported', async () => {
  await set(target('port-1'), 'rejected');
  await set(target('port-2', true), 'rejected');
  expect(await names('state:rejected')).toEqual(['port-0', 'port-1', 'port-2']);
  expect(await archive.events()).toMatchObject([
    {
      type: 'patch.state_changed',
      data: { messageId: 'port-1@example.org', state: 'rejected', previousState: 'new', by: 'max' },
    },
    { type: 'patch.state_changed', data: { messageId: 'port-2@example.org' } },
  ]);
});

test('the states of a patch and a pull request survive being indexed again', async () => {
  const pull = mail({
    id: 'pull@example.org',
    subject: '[GIT PULL] fixes',
    body: 'The following changes are available in the Git repository at:\n\n  https://git.example.org/fabric.git tags/fixes\n',
  });
  await archive.add([pull]);
  for (const name of ['pull', 'port-2']) await set(target(name), 'under-review');
  await archive.add([pull, ...series('port')], 'other');
  expect(await names('state:under-review')).toEqual(['port-2', 'pull']);
});

test('the latest check of each context counts', async () => {
  await addCheck(archive.store, target('port-0'), { context: 'build', state: 'fail' }, 'ci');
  await addCheck(archive.store, target('port-1'), { context: 'build', state: 'success' }, 'ci');
  await addCheck(archive.store, target('port-1'), { context: 'style', state: 'warning' }, 'ci');
  expect(await names('check:fail')).toEqual(['port-0', 'port-2']);
  expect(await names('check:warning check:success NOT check:fail')).toEqual(['port-1']);
  expect(await readChecks(archive.store.read, await row('port-1'))).toHaveLength(3);
  expect((await archive.events()).at(-1)).toMatchObject({
    type: 'check.added',
    data: { check: { context: 'style', by: 'ci' } },
  });
});

test('a reply has no state, and a check links only to the web', async () => {
  await archive.add([mail({ id: 'talk@example.org' })]);
  await expect(set(target('talk'), 'accepted')).rejects.toThrow('expected a patch');
  await expect(
    addCheck(
      archive.store,
      target('port-1'),
      { context: 'a', state: 'fail', url: 'javascript:alert(1)' },
      'ci',
    ),
  ).rejects.toThrow('http or https');
});

test.each([
  [{ context: ' ' }, 'context is empty'],
  [{ context: 'a\nb' }, 'context holds a line break'],
  [{ description: 'a\0' }, 'description holds a NUL'],
  [{ url: 'https://ci:sesame@ci.example.org/1' }, 'no login'],
])('a check with %j is refused', async (fields, said) => {
  const check = { context: 'build', state: 'fail' as const, ...fields };
  await expect(addCheck(archive.store, target('port-1'), check, 'ci')).rejects.toThrow(said);
});

test('a state for a superseded series is set on none of its mails', async () => {
  await archive.add(series('port', { version: 2 }));
  await set(target('port-0'), 'rejected');
  expect(await readDecisions(archive.store.read, await row('port-0'))).toEqual([]);
});

test('a state needs a name beside it, and a note of bounded length', async () => {
  await expect(set(target('port-1'), 'accepted', '')).rejects.toThrow('who sets the state is empty');
  await expect(
    triage(archive.store, [target('port-1')], { state: 'accepted', by: 'max', note: 'x'.repeat(1001) }),
  ).rejects.toThrow('longer than 1000');
});
