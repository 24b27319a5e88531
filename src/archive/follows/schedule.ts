// Decides when a follow is synced, and makes sure that only one process at a time asks its host.
import { backOff } from '../../queue/back-off.ts';
import { listHeld, withLease, type Lease } from '../../queue/lease.ts';
import type { Store } from '../../store/dialect/dialect.ts';
import { loadFollows, type SourceSummary } from '../../store/ingest/sources.ts';
import type { Database } from '../../store/schema.ts';
import { HOUR_MS } from '../../store/time.ts';

/** A large commit can keep the lease from being renewed for some seconds. */
const LEASE_MS = 30_000;

/** The follows of one host share a lease. A local inbox stands alone. */
function leaseOf({ url, id }: SourceSummary): string {
  return `the follow of ${URL.parse(url)?.host ?? `inbox ${id}`}`;
}

/** The time before which a server has asked not to be asked, for this follow or another. */
export function retryTimeOf(all: SourceSummary[], follow: SourceSummary): number {
  return Math.max(...all.flatMap((each) => (leaseOf(each) === leaseOf(follow) ? each.retry_at : [])));
}

/** The follows that the daemon should sync now, the longest waiting first. */
export async function listDueFollows(db: Database, intervalMs: number): Promise<SourceSummary[]> {
  const all = await loadFollows(db);
  const pauseOf = ({ failures }: SourceSummary) =>
    Math.max(intervalMs, backOff({ firstMs: intervalMs, longestMs: HOUR_MS }, failures));
  const due = all.filter(
    (each) => Math.max(each.tried_at + pauseOf(each), retryTimeOf(all, each)) <= Date.now(),
  );
  const held = due.length > 0 ? await listHeld(db) : undefined;
  return due.filter((each) => !held?.has(leaseOf(each))).sort((a, b) => a.tried_at - b.tried_at);
}

/** Runs work as the only one that syncs from the follow's host, until it is removed. Returns undefined if there is another. */
export function withFollowLease<Result>(
  store: Store,
  follow: SourceSummary,
  work: (lease: Lease) => Promise<Result>,
): Promise<Result | undefined> {
  const isWanted = async (db: Database) => (await loadFollows(db)).some(({ id }) => id === follow.id);
  return withLease(store, { name: leaseOf(follow), milliseconds: LEASE_MS, isWanted }, work);
}
