import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Store } from '../../store/dialect/dialect.ts';
import { expireEventsAfter } from '../../store/events/events.ts';

/** This many keep the write lock for only a moment. */
const EVENTS_PER_TRANSACTION = 1000;

/** Deletes the events from before a time that no webhook still waits for, and returns how many. */
export async function expireEvents(store: Store, before: number, signal?: AbortSignal): Promise<number> {
  let count = 0;
  for (let after: number | undefined = 0; after !== undefined && !signal?.aborted;) {
    const range = { after, before, limit: EVENTS_PER_TRANSACTION };
    const ids: number[] = await store.write((db) => expireEventsAfter(db, range));
    count += ids.length;
    after = ids[EVENTS_PER_TRANSACTION - 1];
    // SQLite answers without leaving the microtask queue, which would starve requests.
    await nextTurn();
  }
  return count;
}
