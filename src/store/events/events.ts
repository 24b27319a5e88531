import { inChunks, ROWS_PER_INSERT } from '../chunks.ts';
import { deleteOwned } from '../delete.ts';
import type { EventType, Row } from '../durable-schema.ts';
import type { Database } from '../schema.ts';

export type EventRow = Row<'events'> & { type: EventType };
export type DigestRow = Row<'events'> & { type: 'digest' };
export type ThanksRow = Row<'events'> & { type: 'thanks' };

/** Inserts events and returns those that were new. There is one writer at a time, so ids follow the order of commits. */
export function insertEvents(
  db: Database,
  events: Omit<EventRow, 'id' | 'is_expired'>[],
): Promise<EventRow[]> {
  return inChunks(
    events,
    (chunk) =>
      db
        .insertInto('events')
        .values(chunk)
        .onConflict((conflict) => conflict.doNothing())
        .returningAll()
        .$castTo<EventRow>(),
    ROWS_PER_INSERT,
  );
}

const keptRows = (db: Database) => db.selectFrom('events').selectAll().where('is_expired', '=', 0);
const keptEvents = (db: Database) =>
  keptRows(db).where('type', 'not in', ['digest', 'thanks']).$castTo<EventRow>();

/** Loads what an entry of the outbox stands for. */
export function loadEventOrDigest(
  db: Database,
  id: number,
): Promise<EventRow | DigestRow | ThanksRow | undefined> {
  return keptRows(db).where('id', '=', id).$castTo<EventRow | DigestRow | ThanksRow>().executeTakeFirst();
}

export interface EventRange {
  after: number;
  limit: number;
  since?: number;
  types?: EventType[];
}

export function listEvents(db: Database, { after, limit, since, types }: EventRange): Promise<EventRow[]> {
  let events = keptEvents(db).where('id', '>', after);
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
    db
      .selectFrom('events')
      .selectAll()
      .where('message_id', 'in', chunk)
      .where('created', '>=', since)
      .$castTo<EventRow>(),
  );
}

/** Deletes old events that wait for no delivery, with their outbox entries, and returns their ids in order. */
export async function expireEventsAfter(
  db: Database,
  { after, before, limit }: { after: number; before: number; limit: number },
): Promise<number[]> {
  const rows = await keptRows(db)
    .clearSelect()
    .select('id')
    .where('id', '>', after)
    .where('created', '<', before)
    .where((eb) =>
      eb.not(
        eb.exists(
          eb
            .selectFrom('outbox')
            .select('event')
            .whereRef('event', '=', 'events.id')
            .where('status', '=', 'pending'),
        ),
      ),
    )
    .orderBy('id')
    .limit(limit)
    .execute();
  const ids = rows.map(({ id }) => id);
  if (ids.length === 0) return ids;
  await deleteOwned(db, 'event', ids);
  await db.deleteFrom('events').where('id', 'in', ids).where('once', 'is', null).execute();
  // The others keep a row, whose key stops the event from being logged a second time.
  await db.updateTable('events').set({ is_expired: 1, json: '{}' }).where('id', 'in', ids).execute();
  return ids;
}

export function loadReviewEvents(db: Database) {
  return keptEvents(db).where('type', '=', 'review.added').execute();
}
