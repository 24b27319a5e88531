import { inChunks, ROWS_PER_INSERT } from '../chunks.ts';
import type { EventType, Row } from '../durable-schema.ts';
import type { Database } from '../schema.ts';

export type EventRow = Row<'events'>;

/** Inserts events and returns those that were new. There is one writer at a time, so ids follow the order of commits. */
export function insertEvents(db: Database, events: Omit<EventRow, 'id'>[]): Promise<EventRow[]> {
  return inChunks(
    events,
    (chunk) =>
      db
        .insertInto('events')
        .values(chunk)
        .onConflict((conflict) => conflict.doNothing())
        .returningAll(),
    ROWS_PER_INSERT,
  );
}

export function loadEvents(db: Database, ids: number[]): Promise<EventRow[]> {
  return inChunks(ids, (chunk) => db.selectFrom('events').selectAll().where('id', 'in', chunk));
}

export interface EventRange {
  after: number;
  limit: number;
  since?: number;
  types?: EventType[];
}

export function listEvents(db: Database, { after, limit, since, types }: EventRange): Promise<EventRow[]> {
  let events = db.selectFrom('events').selectAll().where('id', '>', after);
  if (since !== undefined) events = events.where('created', '>=', since);
  if (types) events = events.where('type', 'in', types);
  return events.orderBy('id').limit(limit).execute();
}

export function loadEventsAbout(
  db: Database,
  messageIds: Iterable<string>,
  since: number,
): Promise<EventRow[]> {
  return inChunks(messageIds, (chunk) =>
    db.selectFrom('events').selectAll().where('message_id', 'in', chunk).where('created', '>=', since),
  );
}
