// Processes are used and not threads, because a thread cannot be stopped during a SQLite query, its heap limit
// does not cover buffers, and one large allocation past that limit aborts the whole process.
import { least } from 'd3-array';
import { Outage } from '../../src/archive/errors.ts';
import { removeAbandonedFolders } from '../../src/git/temporary.ts';
import { Child, type ChildOptions, type Ending } from './child.ts';
import type { Breach, ChildMessage } from './protocol.ts';

interface Lane {
  running: number;
  waiting: number;
  /** It also leaves a process to the other lanes while some are still starting, unless only one is ready. */
  leavesOne?: boolean;
}

export interface PoolOptions extends ChildOptions {
  minProcesses: number;
  maxProcesses: number;
  /** A process above the minimum ends when it has been idle for this long. */
  idleMs: number;
  /** How many tasks a process holds, of which it runs one at a time. */
  tasksPerProcess?: number;
  /** How many tasks of each lane may run at once, and how many may wait. */
  lanes?: Record<string, Lane>;
  /** How long a cancelled task may go on before its process is killed. */
  graceMs?: number;
}

export class OverLimit extends Error {
  constructor(readonly breach: Breach) {
    super(`a task passed its limit of ${breach.limit}`);
  }
}

export class QueueFull extends Error {}

interface RunOptions {
  /** The limits of all of these hold for the task. */
  lanes?: string[];
  /** It goes before all waiting tasks that are not. */
  isUrgent?: boolean;
  signal?: AbortSignal;
  /** Takes the time for which the task held a process, also if it was cancelled. */
  onSpent?: (milliseconds: number) => void;
}

interface Job<Task, Result> extends RunOptions {
  id: number;
  task: Task;
  started: number;
  /** Its process has crashed once. It is run again alone, to learn whether it was the cause. */
  isSuspect: boolean;
  resolve(result: Result): void;
  reject(error: unknown): void;
}

interface Member<Task, Result> {
  child: Child<Task, Result>;
  state: 'starting' | 'ready' | 'killed';
  jobs: Job<Task, Result>[];
  idleTimer?: NodeJS.Timeout;
}

/** Task ids are kept in 32 bits, and 0 means no task. */
const MAX_TASK_ID = 2 ** 31 - 1;

/** Runs tasks in child processes, under limits. The tasks that shared a process with one that is stopped run again. */
export class ProcessPool<Task, Result> {
  private members: Member<Task, Result>[] = [];
  private waiting: Job<Task, Result>[] = [];
  private lastId = 0;
  private isClosed = false;

  constructor(private readonly options: PoolOptions) {
    this.dispatch();
  }

  async run(task: Task, options: RunOptions = {}): Promise<Result> {
    const { signal, isUrgent } = options;
    signal?.throwIfAborted();
    if (this.isFull(options, 'waiting', this.waiting)) throw new QueueFull();
    const id = (this.lastId = (this.lastId % MAX_TASK_ID) + 1);
    const cancel = () => this.cancel(id, signal?.reason);
    signal?.addEventListener('abort', cancel);
    return new Promise<Result>((resolve, reject) => {
      const place = isUrgent ? this.waiting.findLastIndex((job) => job.isUrgent) + 1 : this.waiting.length;
      this.waiting.splice(place, 0, { ...options, id, task, started: 0, isSuspect: false, resolve, reject });
      this.dispatch();
    }).finally(() => signal?.removeEventListener('abort', cancel));
  }

  async close(): Promise<void> {
    this.isClosed = true;
    for (const member of this.members) this.kill(member);
    await Promise.all(this.members.map(({ child }) => child.ended));
    this.dispatch();
  }

  private running(): Job<Task, Result>[] {
    return this.members.flatMap(({ jobs }) => jobs);
  }

  private ready(): Member<Task, Result>[] {
    return this.members.filter(({ state }) => state === 'ready');
  }

  private isFull({ lanes = [] }: RunOptions, limit: 'running' | 'waiting', jobs: RunOptions[]): boolean {
    return lanes.some((lane) => {
      const { [limit]: stated = Infinity, leavesOne } = this.options.lanes?.[lane] ?? {};
      const most =
        leavesOne && limit === 'running' ? Math.min(stated, Math.max(1, this.ready().length - 1)) : stated;
      return jobs.length >= most && jobs.filter((job) => job.lanes?.includes(lane)).length >= most;
    });
  }

  private dispatch(): void {
    if (this.isClosed) return this.refuseWaiting('the program is stopping');
    const { minProcesses, tasksPerProcess = 1 } = this.options;
    if (this.members.length < minProcesses) this.grow();
    const running = this.running();
    const ready = this.ready();
    for (const job of this.waiting) {
      const member = least(ready, ({ jobs }) => jobs.length);
      const isHeldBack = this.isFull(job, 'running', running);
      // A full lane starts a process too, so that one is ready for the other lanes.
      if (isHeldBack || member?.jobs.length !== 0) this.grow();
      if (isHeldBack) continue;
      const room = job.isSuspect || member?.jobs[0]?.isSuspect ? 1 : tasksPerProcess;
      if (!member || member.jobs.length >= room) return;
      this.waiting = this.waiting.filter((other) => other !== job);
      job.started = performance.now();
      running.push(job);
      member.jobs.push(job);
      member.child.send({ id: job.id, task: job.task });
    }
  }

  private grow(): void {
    const isGrowing = this.members.some(({ state }) => state === 'starting');
    if (isGrowing || this.members.length >= this.options.maxProcesses) return;
    const child = new Child<Task, Result>(this.options, (message) => this.receive(member, message));
    const member: Member<Task, Result> = { child, state: 'starting', jobs: [] };
    this.members.push(member);
    void child.ended.then((ending) => this.remove(member, ending));
  }

  private receive(member: Member<Task, Result>, message: ChildMessage<Result>): void {
    if (message !== 'ready') {
      const [job, { outcome, isBloated }] = [member.jobs.shift(), message];
      job?.onSpent?.(performance.now() - job.started);
      if ('error' in outcome) job?.reject(outcome.error);
      else job?.resolve(outcome.result);
      if (isBloated) this.kill(member);
    } else if (member.state === 'starting') member.state = 'ready';
    clearTimeout(member.idleTimer);
    member.idleTimer = setTimeout(() => {
      const others = this.members.filter((other) => other !== member && other.state === 'ready');
      if (member.jobs.length === 0 && others.length >= this.options.minProcesses) this.kill(member);
    }, this.options.idleMs).unref();
    this.dispatch();
  }

  private cancel(id: number, reason: unknown): void {
    const isCancelled = (job: Job<Task, Result>) => job.id === id;
    [...this.running(), ...this.waiting].find(isCancelled)?.reject(reason);
    this.waiting = this.waiting.filter((job) => !isCancelled(job));
    setTimeout(() => {
      const member = this.members.find(({ jobs }) => jobs.some(isCancelled));
      if (member) this.kill(member);
    }, this.options.graceMs ?? 0).unref();
  }

  private kill(member: Member<Task, Result>): void {
    member.state = 'killed';
    member.child.kill();
  }

  private remove(member: Member<Task, Result>, { cause, breach }: Ending): void {
    clearTimeout(member.idleTimer);
    this.members = this.members.filter((other) => other !== member);
    if (member.state === 'starting') {
      // Another start must wait for another event, or a broken installation would start processes without end.
      if (this.members.length === 0) this.refuseWaiting(`cannot start a child process (${cause})`);
      return;
    }
    if (member.jobs.length > 0) void removeAbandonedFolders();
    const hasCrashed = member.state === 'ready' && !breach;
    const toRunAgain: Job<Task, Result>[] = [];
    for (const job of member.jobs) {
      job.onSpent?.(performance.now() - job.started);
      if (job.id === breach?.id) job.reject(new OverLimit(breach));
      else if (hasCrashed && job.isSuspect) job.reject(new Error(`its process crashed twice (${cause})`));
      else if (!job.signal?.aborted) toRunAgain.push({ ...job, isSuspect: job.isSuspect || hasCrashed });
    }
    this.waiting = [...toRunAgain, ...this.waiting];
    this.dispatch();
  }

  /** The error is an outage, so that no mail is set aside for it. */
  private refuseWaiting(reason: string): void {
    for (const job of this.waiting.splice(0)) job.reject(new Outage(reason));
  }
}
