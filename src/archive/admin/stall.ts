import pTimeout from 'p-timeout';
import type { Store } from '../../store/dialect/dialect.ts';
import { PROBED_AT_KEY } from '../../store/dialect/edition.ts';
import { loadMailboxes } from '../../store/ingest/sources.ts';
import { readBacklogIdleSeconds } from '../../store/ingest/pending.ts';
import { writeMeta } from '../../store/meta.ts';

/** Anyone may ask for readiness, so a write that succeeded counts for this long. */
const PROBE_INTERVAL_MS = 5000;
/** A write that takes longer waits for another writer, which says nothing about the disk. */
const PROBE_WAIT_MS = 500;

/** Tries a write, since on a full disk the other processes cannot record that theirs fail. */
function createWriteProbe(store: Store, intervalMs: number): () => Promise<boolean> {
  let running: Promise<void> | undefined;
  let succeededAt = 0;
  let isWritable = true;
  async function probe(): Promise<void> {
    try {
      await store.write((db) => writeMeta(db, PROBED_AT_KEY, String(Date.now())));
      [isWritable, succeededAt] = [true, Date.now()];
    } catch {
      isWritable = false;
    }
  }
  return async () => {
    if (Date.now() - succeededAt >= intervalMs) running ??= probe().finally(() => (running = undefined));
    if (running) await pTimeout(running, { milliseconds: PROBE_WAIT_MS, message: false });
    return isWritable;
  };
}

/** Returns a function that tells whether new mail is kept from becoming searchable. It works in any process. */
export function createStallCheck(store: Store, stallSeconds: number, probeIntervalMs = PROBE_INTERVAL_MS) {
  const canWrite = createWriteProbe(store, probeIntervalMs);
  return async (): Promise<boolean> =>
    (await readBacklogIdleSeconds(store.read, Date.now())) >= stallSeconds ||
    // A disk that is almost full takes the probe, and not a mail.
    (await loadMailboxes(store.read)).some(({ is_followed, cannot_store }) => is_followed && cannot_store) ||
    !(await canWrite());
}
