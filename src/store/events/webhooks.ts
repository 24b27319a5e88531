import type { Insertable } from 'kysely';
import { deleteWithOwned } from '../delete.ts';
import type { DurableTables, Row } from '../durable-schema.ts';
import type { Database } from '../schema.ts';

export type WebhookRow = Row<'webhooks'>;
export type Attempt = Omit<Row<'attempts'>, 'id' | 'webhook'>;

export const ATTEMPTS_KEPT = 200;

export function insertWebhook(
  db: Database,
  webhook: Insertable<DurableTables['webhooks']>,
): Promise<WebhookRow> {
  return db.insertInto('webhooks').values(webhook).returningAll().executeTakeFirstOrThrow();
}

export function loadWebhooks(db: Database): Promise<WebhookRow[]> {
  return db.selectFrom('webhooks').selectAll().orderBy('id').execute();
}

export function loadWatches(db: Database, owners: string[]): Promise<WebhookRow[]> {
  return db.selectFrom('webhooks').selectAll().where('owner', 'in', owners).orderBy('id').execute();
}

export async function countQueryWatches(db: Database): Promise<number> {
  const watches = db.selectFrom('webhooks').where('owner', 'is not', null).where('query', 'is not', null);
  return (await watches.select(({ fn }) => fn.countAll<number>().as('count')).executeTakeFirstOrThrow())
    .count;
}

export function loadWebhook(db: Database, id: number): Promise<WebhookRow | undefined> {
  return db.selectFrom('webhooks').selectAll().where('id', '=', id).executeTakeFirst();
}

export async function updateWebhook(db: Database, id: number, change: Partial<WebhookRow>): Promise<void> {
  await db.updateTable('webhooks').set(change).where('id', '=', id).execute();
}

export async function deleteWebhook(db: Database, id: number): Promise<void> {
  await deleteWithOwned(db, 'webhook', [id]);
}

const attemptsOf = (db: Database, webhook: number) =>
  db.selectFrom('attempts').where('webhook', '=', webhook).orderBy('id', 'desc');

export async function saveAttempts(db: Database, webhook: number, attempts: Attempt[]): Promise<void> {
  await db
    .insertInto('attempts')
    .values(attempts.map((attempt) => ({ ...attempt, webhook })))
    .execute();
  await db
    .deleteFrom('attempts')
    .where('webhook', '=', webhook)
    .where('id', '<=', attemptsOf(db, webhook).select('id').limit(1).offset(ATTEMPTS_KEPT))
    .execute();
}

/** Returns the latest attempts, newest first. */
export function loadAttempts(db: Database, webhook: number, limit: number): Promise<Attempt[]> {
  return attemptsOf(db, webhook)
    .select(['event', 'started', 'milliseconds', 'status', 'error'])
    .limit(limit)
    .execute();
}
