import { inChunks, insertMissingRows } from '../chunks.ts';
import type { Row } from '../durable-schema.ts';
import type { Database } from '../schema.ts';

export type OutboxRow = Row<'outbox'>;

/** Schedules the delivery of events to a webhook, except those that were scheduled for it before. */
export function scheduleDeliveries(
  db: Database,
  webhook: number,
  events: number[],
  due: number,
  status: OutboxRow['status'] = 'pending',
): Promise<void> {
  return insertMissingRows(
    db,
    'outbox',
    events.map((event) => ({ webhook, event, status, tries: 0, due })),
  );
}

export async function dropDeliveries(db: Database, webhook: number, events: number[]): Promise<void> {
  await inChunks(events, (chunk) =>
    db.deleteFrom('outbox').where('webhook', '=', webhook).where('event', 'in', chunk),
  );
}

/** Schedules events again, even those that were delivered or have failed. */
export async function rescheduleDeliveries(
  db: Database,
  webhook: number,
  events: number[],
  due: number,
): Promise<void> {
  await dropDeliveries(db, webhook, events);
  await scheduleDeliveries(db, webhook, events, due);
}

/** Schedules what was skipped while these mails were withdrawn. A review's event is filed under the patch, so all are tried. */
export async function resumeSkipped(db: Database, messageIds: string[], due: number): Promise<void> {
  await inChunks(messageIds, (chunk) =>
    db
      .updateTable('outbox')
      .set({ status: 'pending', due })
      .where('webhook', 'in', db.selectFrom('webhooks').select('id'))
      .where('status', '=', 'skipped')
      .where((eb) =>
        eb.exists(
          eb
            .selectFrom('events')
            .select('id')
            .whereRef('events.id', '=', 'outbox.event')
            // For a mail that comes back, its landing is history.
            .where('type', '!=', 'thanks')
            .where((eb) => eb.or([eb('message_id', 'in', chunk), eb('type', '=', 'review.added')])),
        ),
      ),
  );
}

/** Puts the events that wait for a retry first in line. They keep their count of tries. */
export async function endBackoff(db: Database, webhook: number, now: number): Promise<void> {
  await db
    .updateTable('outbox')
    .set({ due: 0 })
    .where('webhook', '=', webhook)
    .where('status', '=', 'pending')
    .where('due', '>', now)
    .execute();
}

/** Returns the ids of the active webhooks that have a delivery or a digest due. */
export async function dueWebhooks(db: Database, now: number): Promise<number[]> {
  const rows = await db
    .selectFrom('webhooks')
    .select('id')
    .where('status', '=', 'active')
    .where('held_until', '<=', now)
    .where((eb) =>
      eb.or([
        eb('next_digest', '<=', now),
        eb.exists(
          eb
            .selectFrom('outbox')
            .select('event')
            .whereRef('webhook', '=', 'webhooks.id')
            .where('outbox.status', '=', 'pending')
            .where('due', '<=', now),
        ),
      ]),
    )
    .execute();
  return rows.map(({ id }) => id);
}

const withStatus = (db: Database, webhook: number, status: OutboxRow['status']) =>
  db.selectFrom('outbox').where('webhook', '=', webhook).where('status', '=', status);

export function loadDue(db: Database, webhook: number, now: number, limit: number): Promise<OutboxRow[]> {
  return withStatus(db, webhook, 'pending')
    .selectAll()
    .where('due', '<=', now)
    .orderBy('due')
    .orderBy('event')
    .limit(limit)
    .execute();
}

/** Updates an entry, unless a replay has rescheduled it since it was loaded. */
export async function updateOutboxEntry(
  db: Database,
  { webhook, event, due }: OutboxRow,
  change: Partial<OutboxRow>,
): Promise<void> {
  await db
    .updateTable('outbox')
    .set(change)
    .where('webhook', '=', webhook)
    .where('event', '=', event)
    .where('due', '=', due)
    .execute();
}

export async function loadFailedEvents(db: Database, webhook: number): Promise<number[]> {
  const rows = await withStatus(db, webhook, 'failed').select('event').orderBy('event').execute();
  return rows.map(({ event }) => event);
}

export async function countOutbox(
  db: Database,
  webhook: number,
  status: OutboxRow['status'],
): Promise<number> {
  const { count } = await withStatus(db, webhook, status)
    .select((eb) => eb.fn.countAll<number>().as('count'))
    .executeTakeFirstOrThrow();
  return count;
}
