// What a pool, its child processes and their watchdogs tell each other.

export interface Limits {
  /** The processor time for one step of a task, however often it is resumed. Without it, the pool's caller keeps the time. */
  seconds?: number;
  /** The resident memory of the whole child process. */
  megabytes: number;
}

export const MEGABYTE = 1024 * 1024;

export interface TaskMessage<Task> {
  id: number;
  task: Task;
}

export type Outcome<Result> = { result: Result } | { error: Error };

/** `isBloated` asks for a new process, so that no task is blamed for the memory that an earlier one took. */
export type ChildMessage<Result> = 'ready' | { outcome: Outcome<Result>; isBloated: boolean };

/** The watchdog prints this as JSON before it kills its process. */
export interface Breach {
  limit: 'time' | 'memory';
  id: number;
  step: number;
}

/** The cells of the memory that a child shares with its watchdog. `task` is 0 while the child is idle. */
export const CELL = { stepsBegun: 0, task: 1, step: 2 };

export interface WatchdogData {
  limits: Limits;
  parent: number;
  progress: Int32Array;
}
