import { setTimeout as sleep } from 'node:timers/promises';
import { startDaemon } from '../test/support/cli.ts';
import { startDns } from '../test/support/dkim.ts';
import { startDovecot } from '../test/support/dovecot.ts';
import { patchBody } from '../test/support/mail.ts';
import { startReceiver } from '../test/support/receiver.ts';
import { startRedis } from '../test/support/redis.ts';
import { following, listMail } from '../test/support/scene.ts';
import { percentile, printTable, run, scratchFolder } from './support/measure.mjs';

const MAILS = 60;
/** Each mail has a domain of its own, so that no key is known already. */
const DOMAINS = Array.from({ length: MAILS }, (_, at) => `d${at}.example.org`);

async function untilSearchable(daemon, id) {
  while ((await daemon.find(`mid:${id}`)).length === 0) await sleep(5);
}

async function timeArrivals(dns, settings) {
  const dovecot = await startDovecot();
  const env = {
    ...following(dovecot.url()),
    PATCHTRAIL_DATA: scratchFolder(),
    PATCHTRAIL_DNS: dns.address,
    ...settings,
  };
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
      const fields = { from: `ada@${DOMAINS[at]}`, subject: `[PATCH] change ${at}`, body: patchBody() };
      const raw = await dns.sign(listMail(id, fields), { domain: DOMAINS[at] });
      const start = performance.now();
      const called = new Promise((resolve) => (onCall = resolve)).then(() =>
        webhook.push(performance.now() - start),
      );
      await client.append('INBOX', raw);
      await untilSearchable(daemon, id);
      searchable.push(performance.now() - start);
      await called;
    }
  });
  const verified =
    (await run(env, 'search', '--json', '--limit', String(MAILS), 'is:verified')).match(/\n/g)?.length ?? 0;
  await daemon.stop();
  await dovecot.close();
  receiver.close();
  return { searchable, webhook, verified };
}

export default async function latencyBenchmark() {
  const redis = await startRedis();
  const dns = await startDns(DOMAINS);
  const setups = {
    'no Redis': {},
    Redis: { REDIS_URL: redis.url },
    'Redis, without DKIM': { REDIS_URL: redis.url, PATCHTRAIL_DNS: 'off' },
    'Redis, IDLE alone': { REDIS_URL: redis.url, IMAP_POLL_SECONDS: '30' },
  };
  const rows = [[`Milliseconds from append, ${MAILS} mails`, 'p50', 'p95', 'Slowest', 'Verified']];
  for (const [setup, settings] of Object.entries(setups)) {
    const { verified, ...outcomes } = await timeArrivals(dns, settings);
    for (const [outcome, times] of Object.entries(outcomes))
      rows.push([
        `${outcome}, ${setup}`,
        ...[50, 95, 100].map((at) => Math.round(percentile(times, at))),
        verified,
      ]);
  }
  await dns.close();
  await redis.stop();
  printTable(rows);
}
