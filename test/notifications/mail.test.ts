import { readFileSync } from 'node:fs';
import { pino } from 'pino';
import { replayEvents } from '../../src/archive/notifications/replay.ts';
import { addWebhook, listWebhooks, testWebhook } from '../../src/archive/notifications/webhooks.ts';
import { readQueue } from '../../src/archive/search/queue.ts';
import { leased } from '../../src/queue/jobs.ts';
import { readSmtpServer } from '../../src/settings/smtp.ts';
import { DAY_MS } from '../../src/store/time.ts';
import { createSender } from '../../src/webhooks/sender.ts';
import { notifyJobs } from '../../workers/notifier.ts';
import { useArchive } from '../support/archive.ts';
import { createCertificate } from '../support/dovecot.ts';
import { mail, patchBody, series } from '../support/mail.ts';
import { useScene } from '../support/scene.ts';
import { startSmtp } from '../support/smtp.ts';

const archive = useArchive();
const scene = useScene();

async function subscribe(fields = {}, { server = {}, scheme = 'smtp://', env = {} } = {}) {
  const { store } = archive;
  const smtp = await scene.keep(startSmtp(server), (each) => each.stop());
  const settings = {
    SMTP_URL: `${scheme}127.0.0.1:${smtp.port}`,
    SMTP_FROM: 'Patches <patches@example.org>',
    ...env,
  };
  const sender = await scene.keep(createSender({ smtp: readSmtpServer(settings) }), (each) => each.close());
  const { id } = await addWebhook(store, { url: 'mailto:grace@example.org', ...fields });
  const addressing = { archiveId: 'archive', origin: 'https://example.org' };
  const jobs = leased(store, notifyJobs(store, sender, addressing, pino({ enabled: false })));
  const set = (table, change) => store.write((db) => db.updateTable(table).set(change).execute());
  return {
    id,
    smtp,
    sender,
    test: () => testWebhook(store, sender, id, addressing.origin),
    describe: async () => (await listWebhooks(store.read)).at(-1),
    makeDigestDue: (daysAgo = 0) => set('webhooks', { next_digest: Date.now() - daysAgo * DAY_MS }),
    skipWait: async () => {
      await set('outbox', { due: 0 });
      await set('webhooks', { held_until: 0 });
    },
    deliver: async () => {
      while ((await jobs.due()).includes(String(id))) await jobs.run(String(id));
    },
  };
}

const arrive = (...mails) => archive.add(mails, 'dev', true);

test('mail outlasts an outage and a 4xx, fails on a 5xx, and is replayed under the same Message-ID', async () => {
  const { id, smtp, deliver, skipWait, describe } = await subscribe({ events: ['series.completed'] });
  await smtp.stop();
  await arrive(...series('port'));
  await deliver();
  expect(await describe()).toMatchObject({ pending: 1, lastError: expect.stringContaining('ECONNREFUSED') });

  await smtp.start();
  for (const [answer, counts] of [
    [451, { pending: 1, failed: 0 }],
    [550, { pending: 0, failed: 1 }],
  ] as const) {
    smtp.answer = answer;
    await skipWait();
    await deliver();
    expect(await describe()).toMatchObject({ ...counts, status: 'active' });
  }
  smtp.answer = 250;
  await replayEvents(archive.store, id, { failed: true });
  await deliver();

  const [taken] = smtp.taken;
  expect(smtp.offered.map(({ messageId }) => messageId)).toEqual(Array(3).fill(taken.messageId));
  expect(taken).toMatchObject({
    recipients: ['grace@example.org'],
    from: { value: [{ name: 'Patches', address: 'patches@example.org' }] },
    subject:
      '[patchtrail notification] New series of 2 patches from Ada Lovelace: [PATCH v1 0/2] port: rework the driver',
    text: expect.stringContaining('https://example.org/dev/port-0@example.org/series/'),
  });
  expect(taken.headers.get('auto-submitted')).toBe('auto-generated');
});

test('a subject adds no header, even when it is encoded twice', async () => {
  const { smtp, deliver } = await subscribe();
  const encoded = (text) => `=?utf-8?b?${Buffer.from(text).toString('base64')}?=`;
  const subject = encoded('x\r\nBcc: eve@example.org');
  await arrive(
    mail({ id: 'a@example.org', subject }),
    mail({ id: 'b@example.org', subject: encoded(subject) }),
  );
  await deliver();
  expect(smtp.taken).toHaveLength(2);
  for (const each of smtp.taken) {
    expect(each).toMatchObject({
      recipients: ['grace@example.org'],
      subject: expect.not.stringMatching(/[\r\n]/),
    });
    expect(each.headers.has('bcc')).toBe(false);
  }
});

test('a login goes only over TLS that is trusted, and into no error', async () => {
  createCertificate(scene.path('.'));
  const tls = { key: readFileSync(scene.path('key.pem')), cert: readFileSync(scene.path('cert.pem')) };
  const env = { SMTP_CA_FILE: scene.path('cert.pem') };
  const tryWith = async (options) => {
    const { smtp, test: send } = await subscribe({}, { scheme: 'smtp://ada:right@', env, ...options });
    return { error: (await send()).error, logins: smtp.logins };
  };
  const worked = { error: null, logins: [{ username: 'ada', password: 'right', secure: true }] };
  expect(await tryWith({ server: tls })).toEqual(worked);
  expect(await tryWith({ server: { ...tls, secure: true }, scheme: 'smtps://ada:right@' })).toEqual(worked);
  expect(await tryWith({})).toEqual({ error: expect.stringContaining('STARTTLS'), logins: [] });
  expect(await tryWith({ server: tls, env: { SMTP_ALLOW_PLAINTEXT: 'false' } })).toEqual({
    error: expect.stringContaining('certificate'),
    logins: [],
  });
  expect((await tryWith({ server: tls, scheme: 'smtp://ada:wrong@' })).error).toBe(
    'the mail server refused the login (535)',
  );
});

test('a server that hangs does not hold up a stop', async () => {
  const hook = await subscribe({}, { server: { onConnect: () => void hook.sender.close() } });
  expect((await hook.test()).error).toBe('patchtrail stopped before the answer came');
});

test('a digest goes out once for any number of workers and missed days, and only with something to say', async () => {
  const { id, smtp, deliver, skipWait, makeDigestDue, describe } = await subscribe({
    format: 'digest',
    query: 'subject:port',
  });
  await arrive(...series('clock'));
  await makeDigestDue();
  await deliver();
  expect(smtp.offered).toEqual([]);

  await arrive(...series('port'));
  const events = await archive.events();
  await smtp.stop();
  for (const daysAgo of [3, 0]) {
    await makeDigestDue(daysAgo);
    await skipWait();
    await deliver();
  }
  expect(await describe()).toMatchObject({ pending: 1 });
  await smtp.start();
  await skipWait();
  await Promise.all([deliver(), deliver(), deliver()]);

  expect(smtp.taken).toMatchObject([{ subject: '[patchtrail notification] Daily digest: 1 open series' }]);
  expect(smtp.taken[0].text).toContain(
    'Needs review (1)\n\n* port: rework the driver\n  v1, 2 patches, from Ada Lovelace',
  );
  expect((await describe()).nextDigest.slice(0, 10)).toBe(
    new Date(Date.now() + DAY_MS).toISOString().slice(0, 10),
  );
  expect(await archive.events()).toEqual(events);

  expect(await replayEvents(archive.store, id, { since: '2020' })).toBe(1);
  await deliver();
  expect(smtp.taken[1].messageId).toBe(smtp.taken[0].messageId);
  await expect(replayEvents(archive.store, id, { event: 1 })).rejects.toThrow('no digest 1');
});

test('a notification that comes back is archived, but causes no event and moves no turn', async () => {
  const { smtp, deliver } = await subscribe({
    events: ['series.completed', 'message.received'],
    query: 'NOT subject:part',
  });
  await arrive(...series('port'));
  await deliver();
  const { raw, messageId, subject, text } = smtp.taken.at(-1);
  const sent = smtp.taken.length;
  const look = async () => [await archive.events(), await readQueue(archive.store, { q: '', limit: 9 })];
  const before = await look();

  const from = 'Grace Hopper <grace@example.org>';
  const echoes = [
    raw,
    mail({ id: 'new-id@example.org', from, subject: `[dev] ${subject}` }),
    mail({ id: 'wrapped@example.org', from, subject: '[PATCH v2 0/2] port: rework the driver', body: text }),
  ];
  await arrive(...echoes);
  expect(await look()).toEqual(before);
  expect(await archive.records()).toHaveLength(3 + echoes.length);

  // Programs hear of answers, and a review in one counts. No mail tells of them, since that could loop.
  await arrive(
    mail({ id: 'away@example.org', from, subject: 'Away', parents: [messageId.slice(1, -1)] }),
    mail({ id: 'again@example.org', from, subject: `Re: ${subject}`, parents: ['new-id@example.org'] }),
    mail({ id: 'unlinked@example.org', from, headers: { 'Auto-Submitted': 'auto-replied' } }),
    mail({
      id: 'review@example.org',
      from,
      subject: `Re: ${subject}`,
      parents: ['port-1@example.org'],
      body: `Tested-by: ${from}`,
    }),
  );
  const types = (await archive.events()).slice((before[0] as unknown[]).length).map(({ type }) => type);
  expect(types.filter((type) => type === 'message.received')).toHaveLength(4);
  expect(types).toContain('review.added');
  await deliver();
  expect(smtp.taken).toHaveLength(sent);

  await arrive(
    mail({
      id: 'fix@example.org',
      subject: '[PATCH] fix',
      parents: [messageId.slice(1, -1)],
      body: patchBody(),
    }),
  );
  expect((await archive.events()).filter(({ data }) => data.messageId === 'fix@example.org')).toHaveLength(3);
});
