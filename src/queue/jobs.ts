import type { Store } from '../store/dialect/dialect.ts';
import { listHeld, withLease } from './lease.ts';

/**
 * A kind of work whose backlog is in the database. A dispatcher only decides where and when each
 * job runs, so a job that it loses is simply due again.
 */
export interface JobType {
  name: string;
  concurrency: number;
  /** Whether each job runs under a lease, so that no two processes run the same id at once. */
  needsLease?: boolean;
  /** The ids of jobs that should run now. */
  due(): Promise<string[]>;
  /** Runs one job. Running it again for the same id must do no harm. */
  run(id: string): Promise<void>;
}

/** Gives jobs the lease that they ask for. One whose lease is held is not due, and does nothing if it is run. */
export function leased(store: Store, jobType: JobType): JobType {
  if (!jobType.needsLease) return jobType;
  const leaseOf = (id: string) => `${jobType.name}-${id}`;
  return {
    ...jobType,
    async due() {
      const due = await jobType.due();
      const held = due.length > 0 ? await listHeld(store.read) : undefined;
      return due.filter((id) => !held?.has(leaseOf(id)));
    },
    run: (id) => withLease(store, { name: leaseOf(id) }, () => jobType.run(id)),
  };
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
