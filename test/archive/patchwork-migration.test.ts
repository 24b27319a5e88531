import { describeBundles, findBundles } from '../../src/archive/bundles/read.ts';
import { extract } from '../../src/archive/parse/extract.ts';
import { listProjects } from '../../src/archive/read/projects.ts';
import { addCheck } from '../../src/archive/tracking/checks.ts';
import { triage } from '../../src/archive/tracking/triage.ts';
import { inTransaction } from '../../src/archive/transaction.ts';
import { PatchworkClient } from '../../src/patchwork/migrate/client.ts';
import { migratePatchwork } from '../../src/patchwork/migrate/migrate.ts';
import { parseStateMap } from '../../src/patchwork/migrate/survey.ts';
import { findMailById, findNumbered } from '../../src/patchwork/model/ids.ts';
import { readProjectFields, setProjectFields } from '../../src/patchwork/model/project-fields.ts';
import { TABLES } from '../../src/store/tables.ts';
import { OWN_IDS_AFTER } from '../../src/store/migrations/format-2/own-ids.ts';
import { useArchive } from '../support/archive.ts';
import { patchtrail } from '../support/cli.ts';
import { mail, series } from '../support/mail.ts';
import { toPatchworkMail, usePatchwork } from '../support/patchwork-mock.ts';

const archive = useArchive();
const patchwork = usePatchwork();

const [grace, ci] = [
  { id: 5, username: 'grace' },
  { id: 6, username: 'ci' },
];
const [cover, port1, port2, port3] = series('port', { count: 3 });
const [[, ring1], [, ring2]] = [1, 2].map((version) => series('ring', { count: 1, version }));
const review = mail({
  id: 'review@example.org',
  subject: 'Re: port',
  from: 'Grace Hopper <grace@example.org>',
  parents: ['port-0@example.org', 'port-1@example.org'],
  body: 'Reviewed-by: Grace Hopper <grace@example.org>\n-- \nGrace\n',
});
const MAILS = [cover, port1, port2, port3, ring1, ring2, review];
const check = (id, state, fields = {}) => ({
  id,
  state,
  user: ci,
  context: 'build',
  date: `2020-03-03T10:00:${id}`,
  ...fields,
});

beforeEach(() => {
  const inSeries = (id) => ({ series: [{ id }] });
  patchwork.covers = [toPatchworkMail(11, cover, inSeries(3))];
  patchwork.patches = [
    toPatchworkMail(11, port1, {
      ...inSeries(3),
      state: 'accepted',
      commit_ref: 'abc123',
      comments: [
        toPatchworkMail(40, review, { addressed: false, submitter: { id: 71, email: 'Grace@example.org' } }),
      ],
      checks: [check(21, 'pending'), check(22, 'success', { target_url: 'https://ci.example.org/1' })],
    }),
    toPatchworkMail(12, port2, { ...inSeries(3), state: 'under-review', delegate: grace }),
    toPatchworkMail(13, port3, { ...inSeries(3), archived: true }),
    toPatchworkMail(14, ring1, inSeries(4)),
    toPatchworkMail(15, ring2, inSeries(5)),
  ];
  const bundle = {
    owner: grace,
    patches: [{ id: 11 }, { id: 15 }],
    order: [15, 11],
    mbox: '/bundle/next/mbox/',
  };
  patchwork.bundles = [
    { ...bundle, id: 8, name: 'next', public: true },
    { ...bundle, id: 9, name: 'secret', public: false },
  ];
});

const migrate = (options = {}, observer = {}) =>
  migratePatchwork(
    archive.store,
    extract,
    new PatchworkClient(new URL(patchwork.url), { maxTries: 2, wait: async () => {} }),
    { project: 'fabric', list: 'dev', ...options },
    observer,
  );
const listed = (name) => ({ message_id: `${name}@example.org`, list: 'dev' });
const target = (name) => ({ messageId: `${name}@example.org`, wholeSeries: false });
const recordOf = async (name) =>
  (await archive.records()).find(({ messageId }) => messageId === `${name}@example.org`);
const bundles = async () =>
  describeBundles(archive.store.read, await findBundles(archive.store.read, { reader: 'grace' }));
/** A migration keeps its position in `meta` while it runs, which starts a new edition. */
const rowsOf = async (table) =>
  (await archive.store.read.selectFrom(table).selectAll().execute()).filter(({ key }) => key !== 'edition');
const allRows = () => Promise.all([...TABLES.keys()].map(rowsOf));

async function expectWhole() {
  const db = archive.store.read;
  expect((await archive.records()).map(({ conflicts }) => conflicts)).toEqual(MAILS.map(() => 0));
  expect(await recordOf('port-1')).toMatchObject({
    state: 'accepted',
    trailers: [{ key: 'Signed-off-by' }],
    reviews: [{ key: 'Reviewed-by', source: 'review@example.org' }],
    checks: [
      {
        state: 'success',
        url: 'https://ci.example.org/1',
        by: 'ci',
        date: expect.stringContaining('2020-03-03T10:00:22'),
      },
    ],
  });
  expect(await recordOf('port-2')).toMatchObject({ state: 'under-review', delegate: 'grace' });
  expect(await recordOf('ring-1')).toMatchObject({ state: 'superseded' });
  expect(await readProjectFields(db, listed('port-1'))).toMatchObject({ commit_ref: 'abc123', archived: 0 });
  expect(await readProjectFields(db, listed('port-3'))).toMatchObject({ archived: 1 });
  expect(await readProjectFields(db, listed('review'))).toMatchObject({ addressed: 0 });
  for (const [kind, id, name] of [
    ['patch', 11, 'port-1'],
    ['cover', 11, 'port-0'],
    ['series', 5, 'ring-v2-1'],
  ])
    expect((await findMailById(db, kind, id)).row.message_id).toBe(`${name}@example.org`);
  for (const [kind, id, key] of [
    ['project', 7, 'dev'],
    ['user', 6, 'ci'],
    ['person', 71, 'grace@example.org'],
    ['comment', 40, 'review@example.org'],
  ])
    expect(await findNumbered(db, kind, id)).toMatchObject({ key, is_current: 1 });
  expect(await bundles()).toMatchObject([
    { id: 8, name: 'next', patches: ['ring-v2-1@example.org', 'port-1@example.org'] },
  ]);
  expect(await db.selectFrom('checks').selectAll().execute()).toHaveLength(2);
  expect(await archive.events()).toEqual([]);
}

test('fills an empty archive, changes nothing the second time, and gives way to the original mail', async () => {
  expect(await migrate()).toMatchObject({
    changes: { mails: 7, states: 2, delegates: 1, commitRefs: 1, archived: 1, checks: 2, bundles: 1 },
    problems: [],
    open: { there: 3, finished: 1, finishedAs: { superseded: 1 }, heldOpen: 0 },
  });
  await expectWhole();
  const before = await allRows();
  expect(new Set(Object.values((await migrate()).changes))).toEqual(new Set([0]));
  expect(await allRows()).toEqual(before);
  await archive.add(MAILS);
  await expectWhole();
});

test('fetches only the mail that the list lacks', async () => {
  await archive.add(MAILS.filter((each) => each !== ring2));
  await archive.add([ring2], 'other');
  await migrate();
  await expectWhole();
  expect(
    patchwork.requests.map(({ path }) => path).filter((path) => /(patches|covers)\/\d+\/$/.test(path)),
  ).toEqual(['/api/patches/15/']);
  expect(await recordOf('ring-v2-1')).toMatchObject({ lists: ['dev', 'other'] });
});

test('resumes where the server went down', async () => {
  let isDown = false;
  patchwork.intercept = (url, response) =>
    (isDown ||= url.pathname.includes('/14/')) && response.writeHead(503).end();
  await expect(migrate({ fetchedPerStep: 2 })).rejects.toThrow('status 503');
  [patchwork.intercept, patchwork.requests] = [() => false, []];
  const resumed = [];
  await migrate({}, { resumed: (begun) => resumed.push(begun) });
  await expectWhole();
  expect(resumed).toHaveLength(1);
  expect(patchwork.requests.filter(({ path }) => /\/1[12]\//.test(path))).toEqual([]);
});

test('goes on past a patch that Patchwork cannot serve, and gets it the next time', async () => {
  patchwork.intercept = (url, response) =>
    url.pathname === '/api/patches/12/' && response.writeHead(500).end();
  expect((await migrate()).problems).toMatchObject([{ code: 'unread' }, { code: 'left-out' }]);
  patchwork.intercept = () => false;
  await migrate();
  await expectWhole();
});

test('a later run takes what changed there, and keeps what people set here', async () => {
  await migrate();
  const { store } = archive;
  await triage(store, [target('port-1')], { state: 'rejected', note: null, by: 'ada' });
  await triage(store, [target('port-3')], { state: 'deferred', note: null, by: 'ada' });
  await inTransaction(store, ({ db }) => setProjectFields(db, listed('port-3'), { archived: false }, 'ada'));
  await addCheck(store, target('port-1'), { context: 'build', state: 'warning' }, 'ci');
  const [one, two, three] = patchwork.patches;
  one.checks.push(check(23, 'fail'));
  Object.assign(two, { state: 'new', delegate: null, commit_ref: 'def456' });
  three.state = 'rfc';
  Object.assign(patchwork.bundles[0], { name: 'later', mbox: '/bundle/later/mbox/', order: [11, 15] });

  const { problems, changes } = await migrate();
  expect(problems).toEqual([
    { code: 'set-here', message: expect.stringMatching(/port-3.*"deferred" here, and "rfc"/) },
  ]);
  expect(changes).toMatchObject({ states: 1, delegates: 1, commitRefs: 1, checks: 1, archived: 0 });
  expect(await recordOf('port-1')).toMatchObject({ state: 'rejected', checks: [{ state: 'warning' }] });
  expect(await recordOf('port-2')).toMatchObject({ state: 'new', stateReason: null, delegate: null });
  expect(await recordOf('port-3')).toMatchObject({ state: 'deferred' });
  expect(await bundles()).toMatchObject([
    { id: 8, name: 'later', patches: ['port-1@example.org', 'ring-v2-1@example.org'] },
  ]);
});

test('a bundle is private here for as long as Patchwork does not show it', async () => {
  const isPublic = async () => (await migrate(), (await bundles()).map((bundle) => bundle.public));
  const [shown] = patchwork.bundles;
  expect(await isPublic()).toEqual([true]);
  patchwork.intercept = ({ pathname }, response) =>
    pathname === '/api/bundles/' && response.writeHead(500).end();
  expect(await isPublic()).toEqual([true]);
  [patchwork.intercept, patchwork.bundles] = [() => false, []];
  expect(await isPublic()).toEqual([false]);
  patchwork.bundles = [shown];
  expect(await isPublic()).toEqual([true]);
  shown.public = false;
  expect(await isPublic()).toEqual([false]);
  // Its owner publishes it here.
  await archive.store.write((db) => db.updateTable('bundles').set({ is_public: 1 }).execute());
  expect(await isPublic()).toEqual([true]);
});

test('a revision that has no delegate there inherits none, and can get one later', async () => {
  patchwork.patches[3].delegate = grace;
  await migrate();
  expect(await recordOf('ring-1')).toMatchObject({ delegate: 'grace' });
  expect(await recordOf('ring-v2-1')).toMatchObject({ delegate: null });
  patchwork.patches[4].delegate = ci;
  expect((await migrate()).problems).toEqual([]);
  expect(await recordOf('ring-v2-1')).toMatchObject({ delegate: 'ci' });
});

test('writes nothing until every state is mapped', async () => {
  patchwork.patches[3].state = 'needs-ack';
  await expect(migrate()).rejects.toThrow(/"needs-ack" \(1 patch\).*--map-state needs-ack=STATE/);
  expect(await archive.records()).toEqual([]);
  const { open } = await migrate({ stateMap: parseStateMap(['Needs ACK=Under Review,accepted=deferred']) });
  expect(open).toMatchObject({ finished: 1, heldOpen: 1 });
  expect(await archive.find('state:deferred is:patch')).toEqual(['port-1@example.org']);
  expect(() => parseStateMap(['queued=done'])).toThrow('got "queued=done"');
});

test('reports an id that is taken, and leaves it with its patch', async () => {
  await migrate();
  [patchwork.covers, patchwork.bundles] = [[], []];
  patchwork.patches = [toPatchworkMail(11, series('lane')[1], { state: 'rejected' })];
  const { problems } = await migrate({ list: 'other' });
  expect(problems).toContainEqual({
    code: 'id-taken',
    message: expect.stringMatching(/patch id 11 .*<port-1@example.org>/),
  });
  expect((await findMailById(archive.store.read, 'patch', 11)).row.message_id).toBe('port-1@example.org');
  expect(await recordOf('lane-1')).toMatchObject({ state: 'rejected' });
});

test('takes the ids of another patchtrail, which counts from the same number', async () => {
  const idAt = (at) => OWN_IDS_AFTER + 5 - at;
  for (const [at, patch] of patchwork.patches.entries()) {
    patch.id = idAt(at);
    patch.series = [{ id: OWN_IDS_AFTER + 6 - patch.series[0].id }];
  }
  [patchwork.covers, patchwork.bundles] = [[], []];
  expect((await migrate({ fetchedPerStep: 2 })).problems).toEqual([]);
  for (const { id, msgid } of patchwork.patches)
    expect(`<${(await findMailById(archive.store.read, 'patch', id)).row.message_id}>`).toBe(msgid);
});

test('keeps the result of a check whose link or description we refuse', async () => {
  patchwork.patches[1].checks = [
    check(30, 'fail', { target_url: 'ftp://example.org/log', description: 'x'.repeat(5000) }),
  ];
  expect((await migrate()).problems).toHaveLength(2);
  expect(await recordOf('port-2')).toMatchObject({
    checks: [{ state: 'fail', url: null, description: 'x'.repeat(4000) }],
  });
});

test('the command ends with its report, and refuses an unknown project', async () => {
  const run = (project) =>
    patchtrail(['migrate-patchwork', patchwork.url, '--project', project, '--list', 'dev'], {
      env: { ...archive.settings, PATCHWORK_TOKEN: 'secret\n' },
    });
  expect(await run('fabrik')).toMatchObject({ status: 2, stderr: expect.stringContaining('it has fabric') });
  const { status, stdout } = await run('fabric');
  expect(status).toBe(0);
  expect(stdout).toMatch(
    /Taken over into dev: 7 mails, .*\nOf the 3 patches .* we know 1 to be finished: 1 superseded.\n$/,
  );
  expect(patchwork.requests.at(-1).headers.authorization).toBe('Token secret');
});

test('names the mail that asks not to be archived, and takes it once the setting says so', async () => {
  for (const each of [patchwork.patches[1], patchwork.patches[0].comments[0]])
    each.headers['X-No-Archive'] = 'yes';
  const run = (env = {}) =>
    patchtrail(['migrate-patchwork', patchwork.url, '--project', 'fabric', '--list', 'dev'], {
      env: { ...archive.settings, PATCHWORK_TOKEN: 'secret', ...env },
    });
  const { stderr } = await run();
  for (const name of ['port-2', 'review']) {
    expect(stderr).toMatch(
      new RegExp(`<${name}@example.org>.*X-No-Archive.*PATCHTRAIL_KEEP_NO_ARCHIVE=true`),
    );
    expect(await recordOf(name)).toBeUndefined();
  }
  expect((await run({ PATCHTRAIL_KEEP_NO_ARCHIVE: 'true' })).stderr).not.toContain('left out');
  await expectWhole();
});

test('a project with a subject_match becomes a project of its list', async () => {
  patchwork.project.subject_match = '\\[[^]]*libfabric';
  await migrate();
  expect(await listProjects(archive.store.read)).toContainEqual(
    expect.objectContaining({ name: 'fabric', declared: true, prefixes: ['libfabric'] }),
  );
});
