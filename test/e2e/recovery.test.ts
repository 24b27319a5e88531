import { followThroughFailures, settled } from '../support/ordeal.ts';
import { eventually } from '../support/processes.ts';
import { following, listMail, useScene } from '../support/scene.ts';

const scene = useScene();
const idsOf = (count) => Array.from({ length: count }, (_, at) => `m${1000 + at}@example.org`);

test.each(['with', 'without'])('failures lose and repeat nothing, %s Redis', async (mode) => {
  const dovecot = await scene.dovecot();
  const redis = mode === 'with' ? await scene.redis() : undefined;
  const ids = idsOf(1200);
  const mails = ids.map((id, at) => listMail(id, { headers: at % 100 ? {} : { 'List-Id': null } }));
  dovecot.fill(mails);

  const daemon = await followThroughFailures(scene, { dovecot, redis, list: 'dev', mails: mails.length });
  expect(await daemon.find()).toEqual(ids.filter((_, at) => at % 100));
  expect(await scene.status()).toMatchObject({
    setAside: { count: 0 },
    mailboxes: [{ skipped: { 'not-list-mail': 12 } }],
  });
  const { stdout } = await scene.run(['export', '--format', 'mbox', '--all-copies']);
  expect(stdout.match(/^Message-ID:/gm)).toHaveLength(1188);
});

test('a mailbox made anew, whose UIDs start again, is read from its start', async () => {
  const dovecot = await scene.dovecot();
  const [a, b, c] = idsOf(3);
  await dovecot.session('ada', (client) => client.mailboxCreate('List'));
  await dovecot.append([listMail(a), listMail(b)], 'ada', 'List');
  const daemon = await scene.daemon(following(dovecot.url('ada', 'List')));
  await settled(scene, 2);

  // Dovecot can refuse either while the poller is looking at the mailbox.
  await eventually(() => dovecot.session('ada', (client) => client.mailboxDelete('List')));
  await eventually(() => dovecot.session('ada', (client) => client.mailboxCreate('List')));
  await dovecot.append([listMail(c)], 'ada', 'List');
  await eventually(async () => expect(await daemon.find()).toEqual([a, b, c]));
});

test('while Redis is down mail is kept and the daemon is not ready; then it catches up', async () => {
  const [dovecot, redis] = [await scene.dovecot(), await scene.redis()];
  await redis.stop();
  await dovecot.append([listMail('a@example.org')]);
  const daemon = await scene.daemon({ ...following(dovecot.url()), REDIS_URL: redis.url });
  await eventually(async () => expect(await scene.status()).toMatchObject({ backlog: 1, messages: 0 }));
  expect((await daemon.get('/readyz')).status).toBe(503);
  expect((await daemon.get('/healthz')).status).toBe(200);

  await redis.start();
  await eventually(async () => expect(await daemon.find()).toEqual(['a@example.org']));
  expect((await daemon.get('/readyz')).status).toBe(200);
});

test.each(['no Redis', 'Redis', 'Redis down'])('SIGTERM amid work exits cleanly with %s', async (mode) => {
  const dovecot = await scene.dovecot();
  const redis = mode === 'no Redis' ? undefined : await scene.redis();
  dovecot.fill(idsOf(2000).map((id) => listMail(id)));
  const daemon = await scene.daemon({ ...following(dovecot.url()), REDIS_URL: redis?.url });
  await eventually(() => expect(daemon.stderr()).toContain('indexed mail'));
  if (mode === 'Redis down') await redis.stop();

  expect(await daemon.stop()).toBe(0);
  expect(daemon.logs().at(-1).msg).toBe('stopped');
  const { messages, backlog, setAside, mailboxes } = await scene.status();
  expect([messages + backlog, setAside.count]).toEqual([mailboxes[0].uid, 0]);
});
