import { fileURLToPath } from 'node:url';
import { Webhook } from 'standardwebhooks';
import { openStore } from '../../src/store/open.ts';
import { diff, mail, mbox, patchBody, series } from '../support/mail.ts';
import { settled } from '../support/ordeal.ts';
import { eventually, freePort, startServer } from '../support/processes.ts';
import { createRepository } from '../support/repository.ts';
import { following, listMail, useScene } from '../support/scene.ts';

const scene = useScene();
const RECEIVER = fileURLToPath(new URL('../../examples/ci-receiver.mjs', import.meta.url));
const addWebhook = (url, ...flags) => scene.json(['webhook', 'add', url, '--allow-private', ...flags]);

test('the example CI tests each series once on its base and again on request, until a conflicting commit lands', async () => {
  const [dovecot, redis, port] = [await scene.dovecot(), await scene.redis(), await freePort()];
  const repository = createRepository(scene.path('repository'));
  const start = repository.commit(
    'Start',
    Object.fromEntries([1, 2].map((at) => [`src/port-${at}.c`, '{\nint tbl_size;\n}\n'])),
    { date: '2020-02-01T10:00:00Z' },
  );
  // This moves the tip away from the base.
  repository.commit('Add the notes', { NOTES: 'Later than every mail.\n' }, { date: '2020-04-01T10:00:00Z' });
  await scene.json(['repo', 'add', repository.folder, '--list', 'dev', '--publish']);
  await scene.run(['repo', 'sync']);
  const { secret } = await addWebhook(`http://127.0.0.1:${port}/`);
  const { token } = await scene.json(['token', 'create', 'ci', '--scope', 'read,checks']);
  const env = {
    ...repository.env,
    WEBHOOK_SECRET: secret,
    PATCHTRAIL_TOKEN: token,
    REPOSITORY: repository.folder,
    PORT: port,
  };
  const ci = await scene.keep(startServer(process.execPath, [RECEIVER], port, { env }), (each) =>
    each.stop(),
  );
  const tested = () => String(ci.stdout()).match(/(?<="title":")\w+/g) ?? [];
  const daemon = await scene.daemon({
    ...following(dovecot.url()),
    REDIS_URL: redis.url,
    PATCHTRAIL_SYNC_SECONDS: '1',
    PATCHTRAIL_PRIVATE: 'yes',
    PATCHTRAIL_LOG_LEVEL: 'trace',
  });
  await eventually(() => expect(daemon.stderr()).toContain('following the mailbox'));

  const headers = { 'List-Id': '<dev.example.org>' };
  const dependent = listMail('count@example.org', {
    subject: '[PATCH] count: rename the number of ports',
    body: `Based-on: <port-0@example.org>\n\n${patchBody(diff('src/port-1.c', 'int num_ports;', 'int count;'))}`,
  });
  await dovecot.append([
    ...series('port', { headers }).toReversed(),
    ...series('absent', { headers }),
    dependent,
  ]);
  const page = async (path) =>
    (await daemon.get(path, { headers: { authorization: `Bearer ${token}` } })).text();
  await eventually(async () => {
    expect(await page('/dev/port-2@example.org/')).toMatch(/success<.*git-am.*Fetched/s);
    expect(await page('/dev/absent-0@example.org/series/')).toMatch(
      /CI fail.*Patch failed at 0001 absent.*does not exist in index/s,
    );
    expect(tested()).toContain('count');
  });
  const record = async (name) => JSON.parse(await page(`/api/v1/series/${name}@example.org`));
  await eventually(async () => expect((await record('count')).applies).toBe(true));
  expect(await record('count')).toMatchObject({
    base: { commit: start, needs: ['port-0@example.org'] },
    waiting: { on: 'review' },
    checkSummary: { state: 'success' },
    patches: [{ checks: [{ description: `Fetched ${(await record('count')).git.commit}` }] }],
  });

  const { action } = await scene.json(['retest', 'count@example.org', '--context', 'git-am', '--by', 'max']);
  await dovecot.append([
    listMail('resent@example.org', {
      subject: '[PATCH v2 2/2] port: rework part 2 of the driver',
      parents: ['port-0@example.org', 'port-2@example.org'],
      body: patchBody(diff('src/port-2.c', 'int tbl_size;', 'int ports;')),
    }),
  ]);
  await eventually(() => expect(tested()).toHaveLength(5));
  expect((await record('port-0')).patches[1]).toMatchObject({
    messageId: 'resent@example.org',
    checks: [{ state: 'success' }],
  });
  expect(JSON.parse(await page('/api/v1/series/count@example.org/history')).items).toMatchObject([
    { kind: 'check' },
    { kind: 'retest', by: 'max', action },
    { kind: 'check' },
  ]);

  const files = { 'src/port-1.c': '{\nlong table_length;\n}\n' };
  const commit = repository.commit('Widen the table', files, {
    author: 'Bo <bo@example.org>',
    date: '2020-05-01T10:00:00Z',
  });
  await eventually(async () =>
    expect(await page('/api/v1/events?type=series.turn_changed')).toContain('"count@example.org"'),
  );
  expect(await record('count')).toMatchObject({
    applies: false,
    conflict: { file: 'src/port-1.c', commit },
    waiting: { on: 'author' },
  });
  expect(await page('/api/v1/search?q=is:conflicting')).toContain('"count@example.org"');
  expect(tested().sort()).toEqual(['absent', 'count', 'count', 'port', 'port']);
  expect(ci.stderr()).toBe('');

  const forged = await fetch(`http://127.0.0.1:${port}/`, {
    method: 'POST',
    body: '{"type":"series.completed"}',
  });
  expect(forged.status).toBe(401);
  const listings = await Promise.all(
    [['webhook', 'list'], ['token', 'list'], ['status']].map((args) => scene.run([...args, '--json'])),
  );
  for (const text of [daemon.stderr(), ...listings.map(({ stdout }) => stdout)]) {
    expect(text).toContain('{');
    for (const hidden of [secret, token]) expect(text).not.toContain(hidden);
  }
});

async function endLeases() {
  const store = await openStore({ file: scene.path('data/archive.sqlite') });
  await store.write((db) => db.deleteFrom('leases').execute());
  await store.close();
}

const EVENTS = process.env.PATCHTRAIL_SLOW_TESTS ? 1000 : 300;

test('all events reach a receiver that fails a third of its calls, beside one that hangs, through kills', async () => {
  const received = new Map();
  const failures = new Map();
  let failed = 0;
  const flaky = await scene.receiver((response, number, call) => {
    const id = call.headers['webhook-id'];
    // An event that failed a third time would only add waiting, so the next call fails in its place.
    const fails = failed < Math.floor(number / 3) && failures.get(id) !== 2;
    failed += Number(fails);
    if (fails) failures.set(id, (failures.get(id) ?? 0) + 1);
    else received.set(id, call);
    response.writeHead(fails ? 500 : 200).end();
  });
  const hanging = await scene.receiver(() => {});
  await addWebhook(hanging.url);
  const { secret } = await addWebhook(flaky.url);
  const ids = Array.from({ length: EVENTS }, (_, at) => `m${1000 + at}@example.org`);
  await scene.json([
    'import',
    '--notify',
    '--list',
    'dev',
    scene.file('mail.mbox', mbox(ids.map((id) => mail({ id })))),
  ]);

  const redis = await scene.redis();
  const settings = { REDIS_URL: redis.url, PATCHTRAIL_PUBLIC_URL: 'https://patches.example.org' };
  let daemon = await scene.daemon(settings);
  for (const [count, wipesRedis] of [
    [1, true],
    [EVENTS / 5, false],
    [EVENTS / 2, true],
  ]) {
    await eventually(() => expect(received.size).toBeGreaterThanOrEqual(Number(count)));
    await daemon.stop('SIGKILL');
    // One of the kills is enough to show that the leases of a killed daemon run out by themselves.
    if (wipesRedis) await Promise.all([redis.stop().then(() => redis.start()), endLeases()]);
    daemon = await scene.daemon(settings);
  }
  await eventually(() => expect(received.size).toBe(EVENTS), 280_000);

  const events = [...received.values()].map(({ body, headers }): any =>
    new Webhook(secret).verify(body, headers),
  );
  expect(events.map(({ data }) => String(data.url)).sort()).toEqual(
    ids.map((id) => `https://patches.example.org/dev/${id}/`),
  );
  expect(hanging.calls.length).toBeGreaterThan(0);
  expect(await daemon.stop()).toBe(0);
  expect((await scene.status()).webhooks[0]).toMatchObject({ pending: EVENTS, failed: 0 });
}, 400_000);

test('the mail that a mailbox held at first notifies no one, even when that sync is interrupted', async () => {
  const [dovecot, receiver] = [await scene.dovecot(), await scene.receiver()];
  await addWebhook(receiver.url);
  dovecot.fill(Array.from({ length: 2000 }, (_, at) => listMail(`old${at}@example.org`)));
  const first = await scene.daemon(following(dovecot.url()));
  await eventually(() => expect(first.stderr()).toContain('fetched mail'));
  await first.stop('SIGKILL');

  await dovecot.append([listMail('new@example.org')]);
  const daemon = await scene.daemon(following(dovecot.url()));
  await settled(scene, 2001);
  await eventually(() => expect(receiver.calls).toHaveLength(1));
  expect(await (await daemon.get('/api/v1/events')).json()).toEqual({
    items: [{ id: 1, ...receiver.calls[0].event }],
    next: null,
  });
  expect(receiver.calls[0].event.data.messageId).toBe('new@example.org');
});

test('the commands say what is wrong', async () => {
  const receiver = await scene.receiver((response) => response.writeHead(503).end());
  const { id } = await addWebhook(receiver.url);
  for (const [args, status, said] of [
    [['webhook', 'add', receiver.url], 2, '--allow-private'],
    [['webhook', 'add', 'ftp://example.org/'], 2, 'http or https'],
    [
      ['webhook', 'add', receiver.url, '--allow-private', '--events', 'patch.recieved'],
      2,
      'one of message.received',
    ],
    [['webhook', 'add', receiver.url, '--allow-private', '--query', '(a'], 2, 'never closed'],
    [['webhook', 'test', String(id)], 1, 'answered 503'],
    [['webhook', 'pause', String(id)], 0, ''],
    [['webhook', 'replay', String(id), '--failed'], 0, 'is paused'],
    [['webhook', 'pause', '9'], 1, 'no webhook 9'],
    [['token', 'create', 'ci', '--scope', 'write'], 2, 'one of read'],
    [['state', 'no@example.org', 'accepted'], 1, 'no mail'],
    [['state', 'no@example.org', '--note', 'why'], 2, 'need a state'],
  ])
    expect(await scene.run(args)).toMatchObject({ status, stderr: expect.stringContaining(said as string) });
});
