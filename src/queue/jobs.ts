/**
 * A kind of work whose backlog is in the database. A dispatcher only decides where and when each
 * job runs, so a job that it loses is simply due again.
 */
export interface JobType {
  name: string;
  concurrency: number;
  /** The ids of jobs that should run now. */
  due(): Promise<string[]>;
  /** Runs one job. Running it again for the same id must do no harm. */
  run(id: string): Promise<void>;
}

export interface Dispatcher {
  /** Looks for due jobs now, and not at the next sweep. */
  wake(): void;
  /** Fails when jobs cannot be dispatched. */
  check(): Promise<void>;
  /** Starts no more jobs, and waits for those that run. */
  stop(): Promise<void>;
}

/** A job that failed waits this long, so that an outage does not become a busy loop. */
export const RETRY_DELAY_MS = 1000;
