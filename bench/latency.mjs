import { setTimeout as sleep } from 'node:timers/promises';
import { startDaemon } from '../test/support/cli.ts';
import { startDovecot } from '../test/support/dovecot.ts';
import { patchBody } from '../test/support/mail.ts';
import { startReceiver } from '../test/support/receiver.ts';
import { startRedis } from '../test/support/redis.ts';
import { following, listMail } from '../test/support/scene.ts';
import { percentile, printTable, run, scratchFolder } from './support/measure.mjs';

const MAILS = 60;

async function untilSearchable(daemon, id) {
  while ((await daemon.find(`mid:${id}`)).length === 0) await sleep(5);
}

async function timeArrivals(settings) {
  const dovecot = await startDovecot();
  const env = { ...following(dovecot.url()), PATCHTRAIL_DATA: scratchFolder(), ...settings };
  let onCall;
  const receiver = await startReceiver((response) => onCall(response.end()));
  await run(env, 'webhook', 'add', receiver.url, '--allow-private', '--events', 'series.completed');
  const daemon = await startDaemon(env);
  while (!daemon.stderr().includes('following the mailbox')) await sleep(20);
  const [searchable, webhook] = [[], []];
  await dovecot.session('ada', async (client) => {
    for (let at = 0; at < MAILS; at++) {
      // Uneven pauses, so that mail arrives at every phase of the poll.
      await sleep(100 + ((at * 37) % 200));
      const id = `mail${at}@example.org`;
      const start = performance.now();
      const called = new Promise((resolve) => (onCall = resolve)).then(() =>
        webhook.push(performance.now() - start),
      );
      await client.append('INBOX', listMail(id, { subject: `[PATCH] change ${at}`, body: patchBody() }));
      await untilSearchable(daemon, id);
      searchable.push(performance.now() - start);
      await called;
    }
  });
  await daemon.stop();
  await dovecot.close();
  receiver.close();
  return { searchable, webhook };
}

export default async function latencyBenchmark() {
  const redis = await startRedis();
  const setups = {
    'no Redis': {},
    Redis: { REDIS_URL: redis.url },
    'Redis, IDLE alone': { REDIS_URL: redis.url, IMAP_POLL_SECONDS: '30' },
  };
  const rows = [[`Milliseconds from append, ${MAILS} mails`, 'p50', 'p95', 'Slowest']];
  for (const [setup, settings] of Object.entries(setups)) {
    for (const [outcome, times] of Object.entries(await timeArrivals(settings)))
      rows.push([`${outcome}, ${setup}`, ...[50, 95, 100].map((at) => Math.round(percentile(times, at)))]);
  }
  await redis.stop();
  printTable(rows);
}
