// A list that thanks its authors has a webhook of the format `thanks`, so that its mail is retried as any other.
import { inChunks } from '../chunks.ts';
import type { Database } from '../schema.ts';
import { scheduleDeliveries } from './outbox.ts';
import type { WebhookRow } from './webhooks.ts';

const QUERY_START = 'list:';
const onceKey = (messageId: string) => `thanks ${messageId}`;

export const thanksQueryOf = (list: string) => QUERY_START + list;
export const thankingListOf = ({ query }: WebhookRow) => query?.slice(QUERY_START.length) ?? '';

/** The webhook of each list that thanks, the oldest first. */
export async function loadThankingLists(db: Database): Promise<Map<string, WebhookRow>> {
  const rows = await db
    .selectFrom('webhooks')
    .selectAll()
    .where('format', '=', 'thanks')
    .orderBy('id')
    .execute();
  return new Map(rows.map((row) => [thankingListOf(row), row]));
}

/** Puts the thanks for a series into the outbox, unless there have been thanks under any of its mails. */
export async function scheduleThanksOnce(
  db: Database,
  webhook: number,
  { firstPatch, messageIds }: { firstPatch: string; messageIds: string[] },
  now: number,
): Promise<void> {
  const earlier = await inChunks(messageIds.map(onceKey), (chunk) =>
    db.selectFrom('events').select('id').where('once', 'in', chunk),
  );
  if (earlier.length > 0) return;
  const { id } = await db
    .insertInto('events')
    .values({ type: 'thanks', message_id: firstPatch, once: onceKey(firstPatch), created: now, json: '{}' })
    .returning('id')
    .executeTakeFirstOrThrow();
  await scheduleDeliveries(db, webhook, [id], now);
}
