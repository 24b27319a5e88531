// The side of a pool that runs in its child processes.
import { Worker } from 'node:worker_threads';
import { asError } from 'catch-unknown';
import pLimit from 'p-limit';
import { CELL, MEGABYTE, type ChildMessage, type TaskMessage, type WatchdogData } from './protocol.ts';

/** A process that holds this share of its memory limit after a task is replaced. */
const BLOATED_SHARE = 0.5;

/** The peak, which is in kilobytes, is asked first, since the present size must be read from a file. */
function holdsOver(bytes: number): boolean {
  return process.resourceUsage().maxRSS * 1024 > bytes && process.memoryUsage.rss() > bytes;
}

/** Runs the pool's tasks one at a time. `beginStep` names the step that is charged with the time from now on. */
export function serveTasks<Task, Result>(
  work: (task: Task, beginStep: (step: number) => void) => Promise<Result>,
): void {
  const { limits, parent } = JSON.parse(process.argv[2] ?? '') as Omit<WatchdogData, 'progress'>;
  const progress = new Int32Array(new SharedArrayBuffer(Object.keys(CELL).length * 4));
  const workerData: WatchdogData = { limits, parent, progress };
  new Worker(new URL('watchdog.js', import.meta.url), { workerData }).unref();

  // A failure to send means that the parent is gone, which "disconnect" handles.
  const send = (message: ChildMessage<Result>) => process.send?.(message, () => undefined);
  function beginStep(step: number): void {
    Atomics.add(progress, CELL.stepsBegun, 1);
    Atomics.store(progress, CELL.step, step);
  }
  async function run({ id, task }: TaskMessage<Task>): Promise<void> {
    beginStep(0);
    Atomics.store(progress, CELL.task, id);
    Atomics.notify(progress, CELL.task);
    const outcome = await work(task, beginStep).then(
      (result) => ({ result }),
      (error: unknown) => ({ error: asError(error) }),
    );
    const isBloated = holdsOver(BLOATED_SHARE * limits.megabytes * MEGABYTE);
    send({ outcome, isBloated });
    Atomics.store(progress, CELL.task, 0);
    // A busy parent takes a while to replace this process, and the next task must not start in it meanwhile.
    if (isBloated) await new Promise(() => undefined);
  }

  const inTurn = pLimit(1);
  process.on('message', (message: TaskMessage<Task>) => void inTurn(run, message));
  process.on('disconnect', () => process.kill(process.pid, 'SIGKILL'));
  // Ctrl-C and service managers signal the whole group, and the parent still needs its children while it stops.
  for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => undefined);
  send('ready');
}
