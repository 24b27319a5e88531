import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Store } from '../../store/dialect/dialect.ts';
import { expireEventsAfter } from '../../store/events/events.ts';
import type { Database } from '../../store/schema.ts';

/** This many keep the write lock for only a moment. */
const EVENTS_PER_TRANSACTION = 1000;

/** Takes up to `limit` events from before a time out of a log, and returns how many. */
type Expiry = (db: Database, before: number, limit: number) => Promise<number>;
const otherLogs: Expiry[] = [];

/** Lets a plug-in's log have the same retention. */
export function addEventLog(expireSome: Expiry): void {
  otherLogs.push(expireSome);
}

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
  for (const expireSome of otherLogs) {
    for (let expired = EVENTS_PER_TRANSACTION; expired === EVENTS_PER_TRANSACTION && !signal?.aborted;) {
      expired = await store.write((db) => expireSome(db, before, EVENTS_PER_TRANSACTION));
      await nextTurn();
    }
  }
  return count;
}
