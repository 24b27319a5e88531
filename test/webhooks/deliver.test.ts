import { pino } from 'pino';
import { Webhook } from 'standardwebhooks';
import { backOff, retryAfter } from '../../src/queue/back-off.ts';
import { leased } from '../../src/queue/jobs.ts';
import {
  describeWebhook,
  findWebhook,
  readAttempts,
  rotateSecret,
  setWebhookStatus,
  addWebhook,
} from '../../src/archive/notifications/webhooks.ts';
import { replayEvents } from '../../src/archive/notifications/replay.ts';
import { dueWebhooks } from '../../src/store/events/outbox.ts';
import { isPublicAddress, withoutSecrets } from '../../src/webhooks/address.ts';
import { deliverDue } from '../../src/webhooks/deliver.ts';
import { saveLease } from '../../src/store/leases.ts';
import { MAX_TRIES, RETRIES } from '../../src/webhooks/schedule.ts';
import { createSender } from '../../src/webhooks/sender.ts';
import { notifyJobs } from '../../workers/notifier.ts';
import { useArchive } from '../support/archive.ts';
import { mail } from '../support/mail.ts';
import { useScene } from '../support/scene.ts';

const archive = useArchive();
const scene = useScene();
const compose = async ({ id }) => ({ id: `evt_${id}`, body: JSON.stringify({ id }) });
const answering =
  (status, headers = {}) =>
  (response) =>
    response.writeHead(status, headers).end();

/** A webhook with two events waiting. Every name resolves to the receiver, so nothing leaves loopback. */
async function hook(
  answer?,
  { url = (port) => `http://ci.example.org:${port}/`, allowPrivate = true, timeoutMs = 60_000 } = {},
) {
  const { store } = archive;
  const receiver = await scene.receiver(answer);
  const resolve = async () => [{ address: '127.0.0.1', family: 4 }];
  const sender = await scene.keep(createSender({ resolve, timeoutMs, env: {} }), (each) => each.close());
  const { id, secret } = await addWebhook(store, { url: url(receiver.port), allowPrivate });
  await archive.add([mail({ id: `a${id}@example.org` }), mail({ id: `b${id}@example.org` })], 'dev', true);
  return {
    id,
    secret,
    sender,
    calls: receiver.calls,
    deliver: async (composer = compose) => {
      const attempts = [];
      for (let turn = 0; turn < 2 && attempts.length < 2; turn++)
        attempts.push(...(await deliverDue(store, sender, composer, id)));
      return attempts;
    },
    skipWait: () => store.write((db) => db.updateTable('outbox').set({ due: 0 }).execute()),
    describe: async () => describeWebhook(store.read, await findWebhook(store.read, id)),
  };
}

test('events go out signed and in order, and once', async () => {
  const { deliver, calls, secret, describe } = await hook();
  await deliver();
  await deliver();
  expect(calls.map(({ body, headers }) => new Webhook(secret).verify(body, headers))).toEqual([
    { id: 1 },
    { id: 2 },
  ]);
  expect(await describe()).toMatchObject({ pending: 0, failed: 0, lastError: null });
});

test('what fails is tried under one id until it is given up on, stays visible, and can be replayed', async () => {
  let status = 500;
  const { id, deliver, skipWait, calls, describe } = await hook((response) =>
    response.writeHead(status).end(),
  );
  while ((await describe()).pending > 0) {
    await skipWait();
    await deliver();
  }
  expect(calls.filter(({ headers }) => headers['webhook-id'] === 'evt_1')).toHaveLength(MAX_TRIES);
  expect(await readAttempts(archive.store.read, id, 1)).toMatchObject({
    failed: [1, 2],
    items: [{ status: 500 }],
  });

  status = 200;
  expect(await replayEvents(archive.store, id, { failed: true })).toBe(2);
  await deliver();
  expect(await describe()).toMatchObject({ pending: 0, failed: 0 });
});

test('an event that cannot be read fails by itself, and the next is sent', async () => {
  const { deliver, calls } = await hook();
  const attempts = await deliver((event) =>
    event.id === 1 ? Promise.reject(new Error('a broken mail')) : compose(event),
  );
  expect(attempts.map(({ error }) => error)).toEqual(['cannot read the event: a broken mail', null]);
  expect(calls.map(({ event }) => event.id)).toEqual([2]);
});

test('a replay keeps the webhook-id, and a later event under the same number does not', async () => {
  const { id, sender, calls } = await hook();
  const addressing = { archiveId: 'one', origin: 'https://patches.example.org' };
  const jobs = notifyJobs(archive.store, sender, addressing, pino({ level: 'silent' }));
  const sendFirst = async () => {
    await replayEvents(archive.store, id, { event: 1 });
    while ((await jobs.due()).length > 0) await jobs.run(String(id));
  };
  await sendFirst();
  await sendFirst();
  await archive.store.write((db) => db.updateTable('events').set({ created: 1 }).execute());
  await sendFirst();
  const ids = calls.map(({ headers }) => headers['webhook-id']).filter((each) => each.endsWith('_1'));
  expect(ids).toEqual([ids[0], ids[0], expect.not.stringContaining(ids[0])]);
});

test('the first retry is within five seconds, and the last after about three days', () => {
  expect(backOff(RETRIES, 1, 1)).toBeLessThan(5000);
  expect(backOff(RETRIES, 5, 0)).toBeLessThan(backOff(RETRIES, 5, 1));
  const days =
    Array.from({ length: MAX_TRIES - 1 }, (_, at) => backOff(RETRIES, at + 1, 0.5)).reduce((a, b) => a + b) /
    86_400_000;
  expect(days).toBeCloseTo(3, 0);
});

test('Retry-After holds back the whole webhook', async () => {
  const { deliver, calls } = await hook(answering(429, { 'retry-after': '3600' }));
  await deliver();
  expect(calls).toHaveLength(1);
  expect(await dueWebhooks(archive.store.read, Date.now() + 3_000_000)).toEqual([]);
  expect(await dueWebhooks(archive.store.read, Date.now() + 3_600_001)).toEqual([1]);
});

test.each([
  ['120', 120_000],
  ['Thu, 01 Jan 1970 00:10:00 GMT', 600_000],
  ['99999999999999999999', 86_400_000],
  ['soon', 0],
  [undefined, 0],
])('Retry-After %s', (header, time) =>
  expect(retryAfter((name) => ({ 'retry-after': header })[name], 0)).toBe(time),
);

test('410 disables the webhook, and resuming sends what was waiting', async () => {
  const { id, deliver, calls, describe } = await hook((response, call) =>
    response.writeHead(call === 1 ? 410 : 200).end(),
  );
  await deliver();
  await archive.add([mail({ id: 'later@example.org' })], 'dev', true);
  expect(await describe()).toMatchObject({ status: 'disabled', pending: 2 });
  await setWebhookStatus(archive.store, id, 'active');
  await deliver();
  expect(calls.map(({ event }) => event.id)).toEqual([1, 1, 2]);
});

test('a listing says when the next try is, and resuming makes it now', async () => {
  const { id, deliver, calls, describe } = await hook((response, call) =>
    response.writeHead(call === 1 ? 503 : 200, { 'retry-after': '3600' }).end(),
  );
  const [{ started }] = await deliver();
  expect(Date.parse((await describe()).nextTry)).toBeGreaterThanOrEqual(started + 3_600_000);
  await archive.store.write((db) =>
    db
      .updateTable('outbox')
      .set({ due: started + 3_600_000 })
      .execute(),
  );
  await setWebhookStatus(archive.store, id, 'active');
  await deliver();
  expect(calls.map(({ event }) => event.id)).toEqual([1, 1, 2]);
  expect(await describe()).toMatchObject({ pending: 0, nextTry: null });
});

test('a paused webhook keeps its events', async () => {
  const { id, deliver, describe } = await hook();
  await setWebhookStatus(archive.store, id, 'paused');
  await archive.add([mail({ id: 'later@example.org' })], 'dev', true);
  expect(await deliver()).toEqual([]);
  expect(await describe()).toMatchObject({ pending: 3 });
});

test.each([
  [24, 'accepts'],
  [0, 'refuses'],
])('with an overlap of %d hours the old secret %s', async (hours, outcome) => {
  const { id, secret, deliver, calls } = await hook();
  const rotated = await rotateSecret(archive.store, id, hours);
  await deliver();
  const verify = async (key) => new Webhook(key).verify(calls[0].body, calls[0].headers);
  expect(await verify(rotated.secret)).toEqual({ id: 1 });
  expect(
    await verify(secret).then(
      () => 'accepts',
      () => 'refuses',
    ),
  ).toBe(outcome);
});

test('a redirect is not followed', async () => {
  const { deliver, calls } = await hook(answering(307, { location: '/elsewhere' }));
  expect((await deliver())[0].error).toContain('redirects are not followed');
  expect(calls.map(({ path }) => path)).toEqual(['/', '/']);
});

test('a receiver that never answers is given up on, and an endless answer is cut off', async () => {
  const silent = await hook(() => {}, { timeoutMs: 50 });
  expect((await silent.deliver())[0].error).toBe('no answer within 0.05 seconds');
  const endless = await hook((response) => {
    const pour = () => response.write(Buffer.alloc(65_536), (error) => error || pour());
    pour();
  });
  expect(await endless.deliver()).toMatchObject([{ status: 200, error: null }, { status: 200 }]);
});

test('a login in the URL is sent, and is in no listing', async () => {
  const { deliver, calls, describe } = await hook(undefined, {
    url: (port) => `http://ci:p%40ss@ci.example.org:${port}/hook?key=sesame`,
  });
  await deliver();
  expect(calls[0]).toMatchObject({
    path: '/hook?key=sesame',
    headers: { authorization: `Basic ${btoa('ci:p@ss')}` },
  });
  expect((await describe()).url).toMatch(/^http:\/\/\*\*\*@ci.example.org:\d+\/hook\?\*\*\*$/);
});

test.each([
  ['/services/T01/B02/q7LmW2xYz9AbCdEf3GhJk4Np', '/services/T01/B02/***'],
  ['/deliver/0f8fad5b-d9cb-469f-a165-70867728950e/run', '/deliver/***/run'],
  ['/generic-webhook-trigger/invoke', '/generic-webhook-trigger/invoke'],
])('the path %s is listed as %s', (path, listed) =>
  expect(withoutSecrets(`https://ci.example.org${path}`)).toBe(`https://ci.example.org${listed}`),
);

test('a name that resolves to loopback is refused, even after an allowed webhook has connected there', async () => {
  const { id, sender, deliver, calls } = await hook();
  await deliver();
  const row = await findWebhook(archive.store.read, id);
  for (const url of [row.url, row.url.replace('ci.example.org', '127.0.0.1')]) {
    const { error } = await sender.send({ ...row, url, allow_private: 0 }, { id: 'x', body: '{}' });
    expect(error).toMatch(/^refused: .* loopback/);
  }
  expect(calls).toHaveLength(2);
});

test.each(['127.0.0.1', '2130706433', '0x7f.1', '[::1]', '[::ffff:127.0.0.1]', 'localhost'])(
  '%s is refused as the host of a webhook',
  async (host) => {
    await expect(addWebhook(archive.store, { url: `http://${host}/` })).rejects.toThrow('--allow-private');
  },
);

test('only addresses of the open internet count as public', () => {
  const inner = [
    '10.1.2.3',
    '172.16.0.1',
    '192.168.1.1',
    '169.254.1.1',
    '100.64.0.1',
    '0.0.0.0',
    '::',
    'fe80::1',
    'fd00::1',
    '::ffff:10.0.0.1',
    '64:ff9b::a00:1',
    '::7f00:1',
  ];
  expect(inner.filter(isPublicAddress)).toEqual([]);
  expect(['93.184.216.34', '2606:2800:220:1::1'].every(isPublicAddress)).toBe(true);
});

function jobsOf(sender) {
  const addressing = { archiveId: 'archive', origin: 'https://example.org' };
  return leased(archive.store, notifyJobs(archive.store, sender, addressing, pino({ enabled: false })));
}

test('two workers send each event once', async () => {
  const { id, sender, calls } = await hook();
  const deliver = async () => {
    for (const _ of [1, 2]) await jobsOf(sender).run(String(id));
  };
  await Promise.all([deliver(), deliver()]);
  expect(calls.map(({ event }) => event.data.messageId)).toEqual(['a1@example.org', 'b1@example.org']);
});

test('the lease of a killed worker runs out', async () => {
  const { id, sender, calls } = await hook();
  const jobs = jobsOf(sender);
  const lease = (expires) =>
    archive.store.write((db) => saveLease(db, { name: `notify-${id}`, holder: 'gone', expires }));
  await lease(Date.now() + 3_600_000);
  await jobs.run(String(id));
  expect([calls, await jobs.due()]).toEqual([[], []]);
  await lease(Date.now() - 1);
  for (const _ of [1, 2]) for (const due of await jobs.due()) await jobs.run(due);
  expect(calls).toHaveLength(2);
});

test.each([429, 502, 503, 504])('%i slows the whole webhook, ever more until a success', async (status) => {
  const { id, deliver, skipWait, calls } = await hook((response, call) =>
    response.writeHead(call <= 4 ? status : 200).end(),
  );
  const holds = [];
  for (let round = 1; round <= 4; round++) {
    const [{ started }] = await deliver();
    expect(calls).toHaveLength(round);
    holds.push((await findWebhook(archive.store.read, id)).held_until - started);
    await archive.store.write((db) => db.updateTable('webhooks').set({ held_until: 0 }).execute());
    await skipWait();
  }
  expect(holds[0]).toBeGreaterThanOrEqual(1600);
  expect(holds[3]).toBeGreaterThanOrEqual(5400);
  await deliver();
  expect(await findWebhook(archive.store.read, id)).toMatchObject({ overloads: 0, held_until: 0 });
});
