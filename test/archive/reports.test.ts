import fc from 'fast-check';
import { removeMail } from '../../src/archive/admin/remove.ts';
import { requireMail } from '../../src/archive/read/mail.ts';
import { readSeries } from '../../src/archive/read/series-record.ts';
import { addReporter, listReporters, removeReporter } from '../../src/archive/tracking/reporters.ts';
import { emptyArchive, useArchive } from '../support/archive.ts';
import { diff, mail, patchBody } from '../support/mail.ts';
// prettier-ignore
import { ADA, added, COMMIT, cover, MERGE, patch, patchwork, PATCHWORK, pull, thanks, tipBot, tracker, TRACKER } from '../support/reports.ts';

const archive = useArchive();
const EVE = 'Eve <eve@example.org>';
const [A, B] = ['port: count the ports', 'port: free the table'];
const found = async (query) => (await archive.find(query)).map((id) => id.split('@')[0]).sort();
const accepted = () => found('state:accepted');
const reasonOf = async (id) =>
  (await archive.records()).find(({ messageId }) => messageId === `${id}@example.org`).stateReason;
const trustMax = (list = 'dev') =>
  addReporter(archive.store, { list, address: 'Max@example.org' }, 'operator');
const merged = (titles, fields = {}) => [pull('pull', titles, fields), tracker('bot', 'pull')];
const pair = [
  cover('c', 2),
  patch('a', A, { tags: 'PATCH 1/2', parents: ['c'] }),
  patch('b', B, { tags: 'PATCH 2/2', parents: ['c'] }),
];

describe('a pull request', () => {
  test('closes what it lists once its merge is confirmed, and for as long', async () => {
    await archive.add([patch('a', A), patch('b', B), pull('pull', [A])]);
    expect(await accepted()).toEqual([]);
    await archive.add([tracker('bot', 'pull')], 'dev', true);
    expect(await accepted()).toEqual(['a', 'pull']);
    expect(await reasonOf('a')).toEqual({
      code: 'reported',
      text: `${TRACKER} reported that a pull request that lists it was merged in top/fabric.git as efefefefefef`,
      source: 'bot@example.org',
      report: { by: TRACKER, tree: 'top/fabric.git', commit: MERGE, pull: 'pull@example.org' },
    });
    expect((await reasonOf('pull')).report).toMatchObject({ commit: MERGE, pull: null });
    await removeMail(archive.store, ['bot@example.org']);
    expect(await accepted()).toEqual([]);
  });

  test.each([
    ['by another author', { from: EVE }],
    ['sent after the request', { day: 12 }],
    ['sent after its last commit', { day: 9.5 }],
    ['sent half a year before', { day: -170 }],
    ['for a stable branch', { tags: 'PATCH 5.4' }],
    ['to files that it does not change', { path: 'providers/verbs.c' }],
  ])('leaves open a patch of a listed title %s', async (_, fields) => {
    await archive.add([patch('a', A, fields), ...merged([A])]);
    expect(await accepted()).toEqual(['pull']);
  });

  test('closes the last revision before its commits were made', async () => {
    await archive.add([patch('v1', A), ...merged([A])]);
    await archive.add([patch('v3', A, { tags: 'PATCH v3', day: 9.5 })]);
    expect(await accepted()).toEqual(['pull', 'v1']);
    await archive.add([patch('v2', A, { tags: 'PATCH v2', day: 3 })]);
    expect(await accepted()).toEqual(['pull', 'v2']);
    expect(await found('state:superseded')).toEqual(['v1']);
  });

  test('closes the revision of a colleague who took the work over', async () => {
    const taken = patch('v2', A, { tags: 'PATCH v2', day: 3, from: 'Leo <leo@example.org>', author: ADA });
    await archive.add([patch('v1', A), taken, ...merged([A])]);
    expect(await accepted()).toEqual(['pull', 'v2']);
  });

  test('leaves the choice of revision to a report that answered one', async () => {
    const revisions = [patch('v1', A), patch('v2', A, { tags: 'PATCH v2', day: 3 })];
    await archive.add([...revisions, patchwork('pw', 'v1', [A], { day: 2 }), ...merged([A])]);
    expect(await accepted()).toEqual(['pull', 'v1']);
  });

  test.each([
    [[A], []],
    [
      [A, A],
      ['a', 'b'],
    ],
  ])('closes two changes of one title only if it lists both: %j', async (titles, closed) => {
    const patches = [1, 2].map((at) => patch(' ab'[at], A, { tags: `PATCH ${at}/2`, parents: ['c'] }));
    await archive.add([cover('c', 2), ...patches, ...merged(titles)]);
    expect(await found('state:accepted is:patch')).toEqual(closed);
  });

  test('leaves open two unrelated patches of one title and file', async () => {
    const other = mail({
      id: 'other@example.org',
      subject: `[PATCH] ${A}`,
      date: '5 Jan 2020 10:00 +0000',
      body: patchBody(diff('src/port.c', 'free(lanes);', 'release(lanes);')),
    });
    await archive.add([other, patch('a', A), ...merged([A])]);
    expect(await found('state:new is:patch')).toEqual(['a', 'other']);
  });

  test('lists a patch that another sent for its author, under a wrapped title', async () => {
    const relayed = patch('a', A, { from: 'Leo <leo@example.org>', author: ADA });
    await archive.add([relayed, ...merged(['port: count\n         the ports'])]);
    expect(await accepted()).toEqual(['a', 'pull']);
  });

  test.each([
    ['patchwork-bot', patchwork('r', 'pull', ['[GIT,PULL] fabric changes'], { what: 'pull request' })],
    ['b4', thanks('r', 'pull', [], { words: `Merged, thanks!\n\nmerge commit: ${MERGE}` })],
  ])('is confirmed by %s', async (_, report) => {
    await trustMax();
    await archive.add([patch('a', A), pull('pull', [A]), report]);
    expect(await accepted()).toEqual(['a', 'pull']);
  });

  test.each([
    ['another URL', { url: 'git://git.example.org/eve/fabric.git' }, {}],
    ['another commit', {}, { headers: { 'X-PR-Tracked-Commit-Id': COMMIT } }],
    ['a later mail of its thread', {}, { parents: ['pull', 'other'] }],
  ])('is not confirmed by a report on %s', async (_, request, report) => {
    await archive.add([patch('a', A), pull('pull', [A], request), tracker('bot', 'pull', report)]);
    expect(await accepted()).toEqual([]);
  });

  test.each([
    ['its title', { subject: '[GIT PULL v2] fabric changes' }, ['pull']],
    ['a version after its title', { subject: '[GIT PULL] fabric changes (v2)' }, ['pull']],
    ['an answer', { subject: '[GIT PULL v2] fewer changes', parents: ['pull'] }, ['pull']],
    ['no new version', {}, []],
    ['another title', { subject: '[GIT PULL v2] fewer changes' }, []],
    ['another sender', { subject: '[GIT PULL v2] fabric changes', parents: ['pull'], from: EVE }, []],
    ['a date months later', { subject: '[GIT PULL v2] fabric changes', day: 90 }, []],
  ])('and a later one with %s', async (_, fields, superseded) => {
    await archive.add([pull('old', [], { day: 2 }), pull('pull', [])]);
    await archive.add([pull('next', [], { day: 12, ...fields })]);
    expect(await found('state:superseded')).toEqual(superseded);
    await removeMail(archive.store, ['next@example.org']);
    expect(await found('state:superseded')).toEqual([]);
  });

  test.each([
    [[B], []],
    [[A, B], ['pull']],
  ])('is superseded by a take 2 only if that has one of its commits: %j', async (titles, superseded) => {
    const subject = '[GIT PULL] fabric changes, take 2';
    await archive.add([pull('pull', [A]), pull('next', titles, { day: 12, subject, parents: ['pull'] })]);
    expect(await found('state:superseded')).toEqual(superseded);
  });
});

test('patchwork-bot closes the patches for which it names a commit, in the series that it answers', async () => {
  const report = patchwork('pw', 'c', [`[next,1/2] ${A}`, `-[next,2/2] ${B}`]);
  await archive.add([...pair, patch('other', A, { from: EVE, day: 2 }), report]);
  expect(await accepted()).toEqual(['a']);
  const [tree, commit] = ['fabric/next.git (main)', COMMIT.slice(0, 12)];
  expect((await reasonOf('a')).report).toEqual({ by: PATCHWORK, tree, commit, pull: null });
  const row = await requireMail(archive.store.read, 'c@example.org');
  expect(await readSeries(archive.store.read, row)).toMatchObject({ state: 'new', landedCount: 1 });
  expect(await found('is:partly-landed is:patch')).toEqual(['a', 'b']);
});

test('a report reaches a patch whose cover the list did not get', async () => {
  await archive.add([pair[2], patchwork('pw', 'c', [`[1/2] ${A}`, `[2/2] ${B}`])]);
  expect(await accepted()).toEqual(['b']);
});

test.each([
  ["b4's thanks", thanks('r', 'c', [`[1/1] ${B}`]), 'for-next'],
  ['a tree\'s "added to"', added('r', B, 'usb-next'), 'usb-next'],
  ['tip-bot', tipBot('r', B), 'tip (core/urgent)'],
])('%s counts while the list trusts its sender', async (_, report, tree) => {
  await archive.add([...pair, report]);
  await trustMax('other');
  expect(await accepted()).toEqual([]);
  expect(await trustMax()).toMatchObject({ changed: 1 });
  expect(await accepted()).toEqual(['b']);
  expect((await reasonOf('b')).report).toEqual({ by: 'max@example.org', tree, commit: COMMIT, pull: null });
  await removeReporter(archive.store, { list: 'dev', address: 'max@example.org' });
  expect(await accepted()).toEqual([]);
});

test.each([
  ['only says so', thanks('r', 'a', [])],
  ['takes it back', thanks('r', 'a', [`[1/2] ${A}`], { words: 'I had applied this, and have dropped it:' })],
  ['only promises', thanks('r', 'a', [`[1/2] ${A}`], { words: 'Once CI passes this will be applied.' })],
  ['quotes a report', thanks('r', 'a', [], { words: `Applied?\n> [1/2] ${A}\n>   commit: ${COMMIT}` })],
  ['reports a failure', added('r', A, 'x', { subject: `FAILED: patch "${A}" failed to apply to x tree` })],
])('a trusted sender who %s closes nothing', async (_, report) => {
  await trustMax();
  await archive.add([...pair, report]);
  expect(await accepted()).toEqual([]);
});

test("stable's queue closes a backport once each of its branches has it", async () => {
  await trustMax();
  const backport = (id, branch) => patch(id, A, { tags: `PATCH ${branch}` });
  await archive.add([patch('main', A), backport('new', '5.10.y'), backport('old', '4.19 5.4')]);
  await archive.add([
    added('r1', A, '5.10-stable'),
    added('r2', A, '5.4-stable'),
    added('r3', A, '5.1-stable'),
  ]);
  expect(await accepted()).toEqual(['new']);
  expect((await reasonOf('new')).report).toMatchObject({ tree: '5.10-stable', commit: null });
  await archive.add([added('r4', A, '4.19-stable')]);
  expect(await accepted()).toEqual(['new', 'old']);
});

test("a report counts once it reaches the patch's list", async () => {
  const reports = [...merged([A]), patchwork('pw', 'b', [B])];
  await archive.add([patch('a', A), patch('b', B)]);
  await archive.add(reports, 'other');
  expect(await accepted()).toEqual(['pull']);
  await archive.add(reports, 'dev', true);
  expect(await accepted()).toEqual(['a', 'b', 'pull']);
});

test('reporters are listed, and a bad one is refused', async () => {
  await trustMax();
  await trustMax('other');
  const addresses = (await listReporters(archive.store.read, 'dev')).map(({ address }) => address);
  expect(addresses).toEqual([TRACKER, 'patchwork-bot@kernel.org', 'max@example.org']);
  for (const address of ['max', '*@example.org', 'a@example.org, b@example.org'])
    await expect(addReporter(archive.store, { list: 'dev', address }, 'me')).rejects.toThrow(
      'expected one address',
    );
  const remove = (address) => removeReporter(archive.store, { list: 'dev', address });
  await expect(remove('eve@example.org')).rejects.toThrow('has no reporter');
  await expect(remove(PATCHWORK)).rejects.toThrow('every list trusts');
});

test("a stranger's imitations close nothing, in any order of mail", async () => {
  const [LANDED, PORTED] = ['port: lock the table', 'port: check the size'];
  const honest = [
    ...pair,
    patch('stable', PORTED, { tags: 'PATCH 5.4' }),
    patch('v1', LANDED, { path: 'src/lock.c' }),
    patch('v2', LANDED, { path: 'src/lock.c', tags: 'PATCH v2', day: 3 }),
    pull('pull', [LANDED], { files: ['src/lock.c', 'src/port.c'] }),
    tracker('bot', 'pull', { parents: ['bait', 'pull'] }),
    pull('waiting', [A, B], { day: 12 }),
  ];
  const list = { 'List-Post': '<mailto:dev@lists.example.org>' };
  const disguises = [TRACKER, PATCHWORK, 'max@example.org'].flatMap((address) => [
    { from: EVE },
    { from: `"${address}" <eve@example.org>` },
    { from: `Bot <${address}> <eve@example.org>` },
    { from: `${address}.example.org` },
    { from: `not-${address}` },
    { from: `${address}.INVALID` },
    { from: 'Bot via dev <eve@example.org>', headers: { 'Reply-To': `Bot <${address}>` } },
    {
      from: 'Bot via dev <dev@lists.example.org>',
      headers: { ...list, 'X-Original-From': `Bot <${address}>` },
    },
  ]);
  const imitations = (as) => [
    tracker('e1', 'waiting', as),
    patchwork('e2', 'c', [`[1/2] ${A}`, `[2/2] ${B}`], as),
    patchwork('e3', 'waiting', ['[GIT,PULL] fabric changes'], { what: 'pull request', ...as }),
    thanks('e4', 'a', [`[1/2] ${A}`], as),
    added('e5', PORTED, '5.4-stable', as),
    added('e6', B, 'usb-next', as),
    tipBot('e7', A, as),
    pull('bait', [A, B], as),
    tracker('e8', 'bait', as),
    patch('e9', LANDED, { from: EVE, author: ADA, day: 4, path: 'lib/port.c' }),
    patch('e10', LANDED, { from: 'Ada Lovelace <mallory@example.org>', day: 5, path: 'lib/port.c' }),
    pull('e11', [], { subject: '[GIT PULL v2] fabric changes', parents: ['waiting'], day: 13, from: EVE }),
  ];
  const arrivals = fc.constantFrom(...disguises).chain((as) => {
    const all = [...honest, ...imitations(as)];
    return fc.tuple(fc.shuffledSubarray(all, { minLength: all.length }), fc.integer({ min: 1, max: 12 }));
  });
  const property = fc.asyncProperty(arrivals, async ([mails, size]) => {
    await emptyArchive(archive.store);
    await trustMax();
    for (let at = 0; at < mails.length; at += size)
      await archive.add(mails.slice(at, at + size), 'dev', at % 2 === 1);
    expect(await accepted()).toEqual(['pull', 'v2']);
    expect(await found('is:open')).toEqual(expect.arrayContaining(['a', 'b', 'c', 'stable', 'waiting']));
  });
  await fc.assert(property, { seed: 1, numRuns: 40, endOnFailure: true });
});
