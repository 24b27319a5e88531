import { execFileSync } from 'node:child_process';
import { mkdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { startDaemon } from '../test/support/cli.ts';
import { startDovecot } from '../test/support/dovecot.ts';
import { startPostgres } from '../test/support/postgres.ts';
import { startRedis } from '../test/support/redis.ts';
import { following } from '../test/support/scene.ts';
import { percentile, printTable, readMails, run, scratchFolder, secondsOf } from './support/measure.mjs';

function writeMaildir(mails) {
  const maildir = scratchFolder();
  for (const part of ['cur', 'new', 'tmp']) mkdirSync(join(maildir, part));
  for (const [at, raw] of mails.entries()) writeFileSync(join(maildir, 'cur', `${1e9 + at}.bench:2,`), raw);
  return maildir;
}

function timeNotmuch(maildir) {
  const folder = scratchFolder();
  const config = join(folder, 'config');
  writeFileSync(config, `[database]\npath=${folder}\nmail_root=${maildir}\n`);
  return secondsOf(() =>
    execFileSync('notmuch', [`--config=${config}`, 'new', '--quiet'], { stdio: 'ignore' }),
  );
}

/** From the daemon's start until its API has every mail that the import found. */
async function timeFollowing(dovecot, list, messages) {
  const redis = await startRedis();
  const settings = { ...following(dovecot.url()), PATCHTRAIL_LIST: list, REDIS_URL: redis.url };
  let daemon;
  const seconds = await secondsOf(async () => {
    daemon = await startDaemon({ ...settings, PATCHTRAIL_DATA: scratchFolder() });
    while (!(await (await daemon.get('/metrics')).text()).includes(`patchtrail_messages ${messages}\n`))
      await sleep(100);
  });
  await daemon.stop();
  await redis.stop();
  return seconds;
}

export default async function importBenchmark(mbox, { runs, list }) {
  const mails = await readMails([mbox]);
  const maildir = writeMaildir(mails);
  const dovecot = await startDovecot();
  dovecot.fill(mails);
  const timeImport = (env) => secondsOf(() => run(env, 'import', '--list', 'list', maildir));
  let folder;
  const measures = {
    'notmuch new': () => timeNotmuch(maildir),
    'import into SQLite': () => timeImport({ PATCHTRAIL_DATA: (folder = scratchFolder()) }),
    async 'import into PostgreSQL'() {
      const postgres = await startPostgres({ durable: true });
      return timeImport({ DATABASE_URL: postgres.url }).finally(() => postgres.close());
    },
    async 'Dovecot, BullMQ, SQLite'() {
      const { messages } = JSON.parse(await run({ PATCHTRAIL_DATA: folder }, 'status', '--json'));
      return timeFollowing(dovecot, list, messages);
    },
  };

  // In rounds, since the speed of a shared machine drifts from minute to minute.
  const rows = Object.keys(measures).map((label) => [label, []]);
  for (let round = 0; round < runs; round++)
    for (const [label, times] of rows) {
      // One program must not pay for the writes of the last.
      execFileSync('sync');
      times.push(await measures[label]());
    }
  await dovecot.close();

  const notmuch = percentile(rows[0][1], 50);
  printTable([
    [`${mails.length} mails`, 'Median s', 'Mails/s', "Times notmuch's rate", 'Each run'],
    ...rows.map(([label, times]) => {
      const median = percentile(times, 50);
      const each = times.map((time) => time.toFixed(1)).join(' ');
      return [label, median, Math.round(mails.length / median), notmuch / median, each];
    }),
  ]);
  const mailBytes = mails.reduce((sum, { length }) => sum + length, 0);
  const { size } = statSync(join(folder, 'archive.sqlite'));
  console.log(
    `\nThe SQLite archive takes ${(size / 1e6).toFixed(1)} MB, ${(size / mailBytes).toFixed(2)} times the mail`,
  );
}
