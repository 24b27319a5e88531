import { setTimeout as sleep } from 'node:timers/promises';
import { Outage } from '../../src/archive/errors.ts';
import { QueueFull } from '../../workers/processes/pool.ts';
import { BASICS, entry, reaches, usePool } from '../support/pool.ts';
import { startProcess } from '../support/processes.ts';

const SHORT = { seconds: 0.15, megabytes: 250 };
const rig = usePool();

test.each([
  ['spin', 'time', SHORT],
  ['hang', 'time', SHORT],
  ['fillBuffers', 'memory', BASICS.limits],
])('a step that does %s passes the limit of %s, and the next task runs', async (step, limit, limits) => {
  const pool = rig.start({ limits, tasksPerProcess: 3 });
  const [costly, next] = await Promise.allSettled([
    pool.run({ steps: ['pause', step] }),
    pool.run({ steps: [] }),
  ]);
  expect(costly.reason.breach).toMatchObject({ limit, step: 1 });
  expect(next.status).toBe('fulfilled');
});

test('a step that is resumed goes on with the time that it has spent', async () => {
  const running = rig.start({ limits: SHORT }).run({ steps: Array(100).fill('pause'), stepsInRound: 2 });
  await expect(running).rejects.toMatchObject({ breach: { limit: 'time' } });
});

test('the time for which a process is suspended does not count', async () => {
  const running = rig
    .start({ limits: SHORT })
    .run({ steps: ['announce', 'suspend', 'pause'], pidFile: rig.pidFile });
  const pid = await rig.announcedPid();
  await reaches(pid, 'T');
  await sleep(1000);
  process.kill(pid, 'SIGCONT');
  expect(await running).toBe(pid);
});

test('no task is blamed for the memory that the one before it left, however busy the parent is', async () => {
  const pool = rig.start({ tasksPerProcess: 3 });
  await pool.run({ steps: [] });
  const tasks = [1, 2].map(() => pool.run({ steps: ['bloat', 'pause'] }));
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 600);
  expect(new Set(await Promise.all(tasks)).size).toBe(2);
});

test('only the task that crashes its process fails', async () => {
  const pool = rig.start({ tasksPerProcess: 3 });
  const [crashing, next] = await Promise.allSettled([
    pool.run({ steps: ['crash'] }),
    pool.run({ steps: [] }),
  ]);
  expect(crashing.reason.message).toMatch(/crashed twice \(exit status 3\)/);
  expect(next.status).toBe('fulfilled');
});

test('a process that cannot start is an outage, and not the fault of a task', async () => {
  const pool = rig.start({ nodeFlags: ['--version'] });
  await expect(pool.run({ steps: [] })).rejects.toThrow(Outage);
});

test('a full lane leaves a process to the other lane', async () => {
  const pool = rig.start({ maxProcesses: 2, lanes: { searches: { running: 1, waiting: 1 } } });
  const search = () =>
    pool
      .run({ steps: ['announce', 'hang'], pidFile: rig.pidFile }, { lanes: ['searches'] })
      .catch((error) => error);
  void search();
  await rig.announcedPid();
  void search();
  expect(await search()).toBeInstanceOf(QueueFull);
  expect(await pool.run({ steps: [] }, { lanes: ['pages'] })).toBeGreaterThan(0);
});

test('a lane that leaves a process does so before its own limit is reached', async () => {
  const pool = rig.start({ maxProcesses: 2, lanes: { crowd: { running: 2, waiting: 9, leavesOne: true } } });
  const hang = () => pool.run({ steps: ['announce', 'hang'], pidFile: rig.pidFile }, { lanes: ['crowd'] });
  void Promise.allSettled([hang(), hang()]);
  const taken = await rig.announcedPid();
  expect(await pool.run({ steps: [] })).not.toBe(taken);
});

test('urgent tasks go first, in their own order, and each task is charged', async () => {
  const pool = rig.start();
  const order = [];
  const run = (name, isUrgent) => pool.run({ steps: [] }, { isUrgent, onSpent: () => order.push(name) });
  await Promise.all([run('a', false), run('b', false), run('c', true), run('d', true)]);
  expect(order).toEqual(['c', 'd', 'a', 'b']);
});

test('a process ends in the middle of a task when its parent is killed', async () => {
  const script = `
    import { ProcessPool } from '${new URL('../../dist/workers/processes/pool.js', import.meta.url).href}';
    const pool = new ProcessPool({ ...${JSON.stringify(BASICS)}, entry: new URL('${entry.href}') });
    await pool.run(${JSON.stringify({ steps: ['announce', 'spin'], pidFile: rig.pidFile })});`;
  const parent = startProcess(process.execPath, ['--input-type=module', '-e', script], {});
  const pid = await rig.announcedPid();
  expect(await parent.stop('SIGKILL')).toBe('SIGKILL');
  await reaches(pid, 'gone');
});
