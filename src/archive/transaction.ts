import type { FullText, Store } from '../store/dialect/dialect.ts';
import type { Database } from '../store/schema.ts';
import { createEventLog, type EventLog } from './events/event-log.ts';

/** Everything that a use case writes through. All of it is committed together, or none of it. */
export interface Transaction {
  db: Database;
  fullText: FullText;
  /** When the transaction got the write lock. Every row that it writes carries this time. */
  now: number;
  events: EventLog;
}

/** Runs work under the archive's write lock. Do slow work, such as parsing, before calling this. */
export function inTransaction<Result>(
  store: Store,
  work: (tx: Transaction) => Promise<Result>,
): Promise<Result> {
  return store.write((db) => {
    const scope = { db, fullText: store.fullText, now: Date.now() };
    return work({ ...scope, events: createEventLog(scope) });
  });
}

/** Returns the same transaction with event logging off, for changes such as importing old mail. */
export function withoutEvents(tx: Transaction): Transaction {
  return { ...tx, events: { add: () => Promise.resolve() } };
}
