import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { sql } from 'kysely';
import { Outage } from '../../src/archive/errors.ts';
import { readStoreLocation } from '../../src/settings/settings.ts';
import { openStore } from '../../src/store/open.ts';
import { ProcessPool, QueueFull } from '../../workers/processes/pool.ts';
import { newArchiveSettings } from '../support/database.ts';
import { eventually, startProcess } from '../support/processes.ts';

const entry = new URL('../support/costly-process.js', import.meta.url);
const BASICS = { limits: { megabytes: 250 }, minProcesses: 0, maxProcesses: 1, idleMs: 60_000 };
const SHORT = { seconds: 0.15, megabytes: 250 };
let pool, folder, pidFile;

const start = (options = {}) => (pool = new ProcessPool({ ...BASICS, entry, ...options }));
const announcedPid = () =>
  eventually(() => {
    const pid = Number(readFileSync(pidFile, 'utf8'));
    expect(pid).toBeGreaterThan(0);
    return pid;
  });
/** An orphan stays a zombie where nothing reaps it. */
function stateOf(pid) {
  try {
    return readFileSync(`/proc/${pid}/stat`, 'utf8').split(' ')[2].replace('Z', 'gone');
  } catch {
    return 'gone';
  }
}
const reaches = (pid, state) => eventually(() => expect(stateOf(pid)).toBe(state));

beforeEach(() => {
  folder = mkdtempSync(join(tmpdir(), 'patchtrail-test-'));
  pidFile = join(folder, 'pid');
});
afterEach(async () => {
  await pool?.close();
  rmSync(folder, { recursive: true, force: true });
});

test.each([
  ['spin', 'time', SHORT],
  ['hang', 'time', SHORT],
  ['fillBuffers', 'memory', BASICS.limits],
])('a step that does %s passes the limit of %s, and the next task runs', async (step, limit, limits) => {
  start({ limits, tasksPerProcess: 3 });
  const [costly, next] = await Promise.allSettled([
    pool.run({ steps: ['pause', step] }),
    pool.run({ steps: [] }),
  ]);
  expect(costly.reason.breach).toMatchObject({ limit, step: 1 });
  expect(next.status).toBe('fulfilled');
});

test('the time for which a process is suspended does not count', async () => {
  const running = start({ limits: SHORT }).run({ steps: ['announce', 'suspend', 'pause'], pidFile });
  const pid = await announcedPid();
  await reaches(pid, 'T');
  await sleep(1000);
  process.kill(pid, 'SIGCONT');
  expect(await running).toBe(pid);
});

test('only the task that crashes its process fails', async () => {
  start({ tasksPerProcess: 3 });
  const [crashing, next] = await Promise.allSettled([
    pool.run({ steps: ['crash'] }),
    pool.run({ steps: [] }),
  ]);
  expect(crashing.reason.message).toMatch(/crashed twice \(exit status 3\)/);
  expect(next.status).toBe('fulfilled');
});

test('a process that cannot start is an outage, and not the fault of a task', async () => {
  start({ nodeFlags: ['--version'] });
  await expect(pool.run({ steps: [] })).rejects.toThrow(Outage);
});

test('a full lane leaves a process to the other lane', async () => {
  start({ maxProcesses: 2, perLane: { running: 1, waiting: 1 } });
  const search = () =>
    pool.run({ steps: ['announce', 'hang'], pidFile }, { lane: 'searches' }).catch((error) => error);
  void search();
  await announcedPid();
  void search();
  expect(await search()).toBeInstanceOf(QueueFull);
  expect(await pool.run({ steps: [] }, { lane: 'pages' })).toBeGreaterThan(0);
});

test('a process ends in the middle of a task when its parent is killed', async () => {
  const script = `
    import { ProcessPool } from '${new URL('../../dist/workers/processes/pool.js', import.meta.url).href}';
    const pool = new ProcessPool({ ...${JSON.stringify(BASICS)}, entry: new URL('${entry.href}') });
    await pool.run(${JSON.stringify({ steps: ['announce', 'spin'], pidFile })});`;
  const parent = startProcess(process.execPath, ['--input-type=module', '-e', script], {});
  const pid = await announcedPid();
  parent.child.kill('SIGKILL');
  await reaches(pid, 'gone');
});

test('a cancelled query stops working', async () => {
  const location = readStoreLocation(await newArchiveSettings(folder));
  const store = await openStore(location);
  const runsOnServer = async () => {
    const active = sql`select 1 from pg_stat_activity where state = 'active' and query like 'with recursive endless%'`;
    return (await active.execute(store.read)).rows.length > 0;
  };
  const client = new AbortController();
  const running = start().run({ steps: ['query'], location, pidFile }, { signal: client.signal });
  const pid = await announcedPid();
  if ('url' in location) await eventually(async () => expect(await runsOnServer()).toBe(true));
  client.abort();
  await expect(running).rejects.toThrow('aborted');
  await reaches(pid, 'gone');
  if ('url' in location) await eventually(async () => expect(await runsOnServer()).toBe(false));
  await store.close();
});
