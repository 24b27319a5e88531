// Shows how much of the workers' time on PostgreSQL is spent under the write lock, which only one can hold.
import { setTimeout as sleep } from 'node:timers/promises';
import pg from 'pg';
import { acceptMails, prepareMails } from '../dist/src/archive/ingest/accept.js';
import { inTransaction } from '../dist/src/archive/transaction.js';
import { readStoreLocation } from '../dist/src/settings/settings.js';
import { inBatches } from '../dist/src/sources/batches.js';
import { openArchive } from '../dist/src/plugins.js';
import { startDaemon } from '../test/support/cli.ts';
import { startPostgres } from '../test/support/postgres.ts';
import { startRedis } from '../test/support/redis.ts';
import { printTable, readMails } from './support/measure.mjs';

const SAMPLE_MS = 20;
const SAMPLE = `select exists (select from pg_locks where locktype = 'advisory' and granted) as is_locked,
  exists (select from pending) as has_backlog`;

/** Stores the mail as a poller does, and gives the seconds under the lock. */
async function accept(env, mails) {
  const store = await openArchive(readStoreLocation(env));
  const received = mails.map((raw) => ({
    raw,
    size: raw.length,
    origin: 'bench',
    lists: ['list'],
    isNews: false,
  }));
  let ms = 0;
  for await (const batch of inBatches(received)) {
    const prepared = await prepareMails(store.read, batch);
    const start = performance.now();
    await inTransaction(store, (tx) => acceptMails(tx, prepared));
    ms += performance.now() - start;
  }
  await store.close();
  return ms / 1000;
}

/** Gives the seconds from the first write until the backlog is gone, and how many of them were under the lock. */
async function watchLock(url) {
  const client = new pg.Client(url);
  await client.connect();
  let [seconds, locked] = [0, 0];
  for (let last = performance.now(); ; await sleep(SAMPLE_MS)) {
    const [{ is_locked, has_backlog }] = (await client.query(SAMPLE)).rows;
    const now = performance.now();
    const passed = (now - last) / 1000;
    last = now;
    if (is_locked) locked += passed;
    if (locked > 0) seconds += passed;
    if (!has_backlog) break;
  }
  await client.end();
  return { seconds, locked };
}

async function measure(mails, workers) {
  const [postgres, redis] = [await startPostgres({ durable: true }), await startRedis()];
  const env = { DATABASE_URL: postgres.url, REDIS_URL: redis.url };
  const accepting = await accept(env, mails);
  const starting = Array.from({ length: workers }, () => startDaemon(env, ['run', '--role', 'worker']));
  const { seconds, locked } = await watchLock(postgres.url);
  for (const daemon of await Promise.all(starting)) await daemon.stop();
  await Promise.all([postgres.close(), redis.stop()]);
  const rate = (time) => Math.round(mails.length / time);
  return [workers, seconds, rate(seconds), locked / seconds, accepting, rate(locked + accepting)];
}

export default async function lockBenchmark(mbox, { workers }) {
  const mails = await readMails([mbox]);
  const rows = [];
  for (const count of workers) rows.push(await measure(mails, Number(count)));
  printTable([
    ['Workers', 'Indexing s', 'Mails/s', 'Share under the lock', 'Storing s', 'Mails/s if always locked'],
    ...rows,
  ]);
}
