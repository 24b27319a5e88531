import { setTimeout as sleep } from 'node:timers/promises';
import { startDaemon } from '../test/support/cli.ts';
import { startDovecot } from '../test/support/dovecot.ts';
import { patchBody } from '../test/support/mail.ts';
import { startRedis } from '../test/support/redis.ts';
import { following, listMail } from '../test/support/scene.ts';
import { percentile, printTable, scratchFolder, secondsOf } from './support/measure.mjs';

const MAILS = 60;

async function untilSearchable(daemon, id) {
  while ((await daemon.find(`mid:${id}`)).length === 0) await sleep(5);
}

async function timeArrivals(settings) {
  const dovecot = await startDovecot();
  const daemon = await startDaemon({
    ...following(dovecot.url()),
    PATCHTRAIL_DATA: scratchFolder(),
    ...settings,
  });
  const searchable = [];
  await dovecot.session('ada', async (client) => {
    for (let at = 0; at < MAILS; at++) {
      // Uneven pauses, so that mail arrives at every phase of the poll.
      await sleep(100 + ((at * 37) % 200));
      const id = `mail${at}@example.org`;
      const seconds = await secondsOf(async () => {
        await client.append('INBOX', listMail(id, { subject: `[PATCH] change ${at}`, body: patchBody() }));
        await untilSearchable(daemon, id);
      });
      searchable.push(seconds * 1000);
    }
  });
  await daemon.stop();
  await dovecot.close();
  return { searchable };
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
