// A lease lets one process at a time do a piece of work, and runs out if that process is killed.
import { randomUUID } from 'node:crypto';
import { existsSync, readlinkSync } from 'node:fs';
import { hostname } from 'node:os';
import type { Store } from '../store/dialect/dialect.ts';
import { deleteLease, extendLease, loadLeases, saveLease } from '../store/leases.ts';
import type { Database } from '../store/schema.ts';

const LEASE_MS = 6000;
const RENEWAL_MS = 2000;
const PID_NAMESPACE = '/proc/self/ns/pid';
/** Containers can share a host name without seeing each other's processes. */
const MACHINE = hostname() + (existsSync(PID_NAMESPACE) ? readlinkSync(PID_NAMESPACE) : '');

export interface LeaseTerms {
  name: string;
  /** The work of a process that was killed on another machine waits for this long. */
  milliseconds?: number;
  /** Asked at each renewal. If not, the lease is lost. */
  isWanted?: (db: Database) => Promise<boolean>;
}

export interface Lease {
  /** Aborts when the lease is lost. */
  signal: AbortSignal;
  /** Fails if the lease is lost, and so rolls back the transaction. */
  renew(db: Database): Promise<void>;
}

function isAlive(holder: string): boolean {
  const [machine, pid] = holder.split(' ');
  try {
    // The signal 0 only asks whether the process exists.
    if (machine === MACHINE) process.kill(Number(pid), 0);
    return true;
  } catch (error) {
    return (error as NodeJS.ErrnoException).code !== 'ESRCH';
  }
}

/** The names of the leases that are held now. */
export async function listHeld(db: Database): Promise<Set<string>> {
  const leases = await loadLeases(db, Date.now());
  return new Set(leases.flatMap(({ name, holder }) => (isAlive(holder) ? name : [])));
}

/** Runs work as the only holder of a lease. Returns undefined if there is another. */
export async function withLease<Result>(
  store: Store,
  { name, milliseconds = LEASE_MS, isWanted }: LeaseTerms,
  work: (lease: Lease) => Promise<Result>,
): Promise<Result | undefined> {
  const holder = `${MACHINE} ${process.pid} ${randomUUID()}`;
  // The time is taken once the write lock is held.
  const row = () => ({ name, holder, expires: Date.now() + milliseconds });
  const isTaken = await store.write(async (db) => {
    if ((await listHeld(db)).has(name)) return false;
    await saveLease(db, row());
    return true;
  });
  if (!isTaken) return undefined;

  const losing = new AbortController();
  async function renew(db: Database): Promise<void> {
    if (!((await isWanted?.(db)) ?? true) || !(await extendLease(db, row())))
      losing.abort(new Error(`${name} was removed, or another process has taken it over`));
    losing.signal.throwIfAborted();
  }
  // If such a write fails, the lease runs out by itself.
  const tryWriting = (write: (db: Database) => Promise<void>) => store.write(write).catch(() => undefined);
  const renewal = setInterval(() => void tryWriting(renew), RENEWAL_MS);
  try {
    return await work({ signal: losing.signal, renew });
  } finally {
    clearInterval(renewal);
    await tryWriting((db) => deleteLease(db, name, holder));
  }
}
