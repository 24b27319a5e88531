// A thread in each child process. It kills the process when a task passes a limit or the parent is gone,
// which the process's main thread cannot notice in the middle of a parse or a query.
import { writeSync } from 'node:fs';
import { workerData } from 'node:worker_threads';
import { CELL, MEGABYTE, type Breach, type WatchdogData } from './protocol.ts';

/** In this time a process can fill only some tens of megabytes. */
const TICK_MS = 25;
/** A step that uses no processor is charged this share of each tick, so that one that hangs ends too. */
const IDLE_SHARE = 1 / 6;

const { limits, parent, progress } = workerData as WatchdogData;
const read = (cell: keyof typeof CELL) => Atomics.load(progress, CELL[cell]);

/** Unlike the clock, this stands still while the machine is suspended or runs other programs. */
function processorMs(): number {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

function findPassedLimit(spentMs: number): Breach['limit'] | undefined {
  if (process.memoryUsage.rss() > limits.megabytes * MEGABYTE) return 'memory';
  return spentMs > (limits.seconds ?? Infinity) * 1000 ? 'time' : undefined;
}

let last = { id: 0, stepsBegun: 0, usedMs: 0 };
/** A task may leave a step and resume it, as the parser does with a mail in each stage. */
const spentByStep = new Map<number, number>();
/** Nothing wakes a wait on this, so a run of short tasks costs one look in a tick, and not one each. */
const pause = new Int32Array(new SharedArrayBuffer(4));
while (process.ppid === parent) {
  Atomics.wait(progress, CELL.task, 0);
  // The count is read last and written first, so a new step is never charged with the time of the one before.
  const [id, step, stepsBegun, usedMs] = [read('task'), read('step'), read('stepsBegun'), processorMs()];
  const tickMs = Math.max(usedMs - last.usedMs, IDLE_SHARE * TICK_MS);
  if (id !== last.id) spentByStep.clear();
  const spentMs = (spentByStep.get(step) ?? 0) + (stepsBegun === last.stepsBegun ? tickMs : 0);
  spentByStep.set(step, spentMs);
  last = { id, stepsBegun, usedMs };
  const limit = findPassedLimit(spentMs);
  if (limit && id !== 0) {
    writeSync(1, JSON.stringify({ limit, id, step } satisfies Breach));
    break;
  }
  Atomics.wait(pause, 0, 0, TICK_MS);
}
process.kill(process.pid, 'SIGKILL');
