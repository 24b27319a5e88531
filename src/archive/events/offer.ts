import { parseQuery } from '../../query/parse.ts';
import { groupBy } from '../../store/chunks.ts';
import type { Store } from '../../store/dialect/dialect.ts';
import type { EventType } from '../../store/durable-schema.ts';
import { loadEventsAbout, type EventRow } from '../../store/events.ts';
import { findMessages, loadRows } from '../../store/messages.ts';
import { enqueue } from '../../store/outbox.ts';
import type { Database } from '../../store/schema.ts';
import { filterMatching } from '../../store/search.ts';
import { loadWebhooks, type WebhookRow } from '../../store/webhooks.ts';

const CROSS_POST_WINDOW_MS = 24 * 3_600_000;
const ARRIVALS: EventType[] = ['message.received', 'patch.received', 'series.completed'];

export function isAboutSeries({ type }: { type: EventType }): boolean {
  return type.startsWith('series.');
}

/** The ids of the events that a webhook asks for. A series matches a query when one of its mails does. */
export async function eventsWanted(
  db: Database,
  store: Store,
  webhook: WebhookRow,
  events: EventRow[],
): Promise<number[]> {
  const types = webhook.events?.split(',');
  const ofType = events.filter(({ type }) => types?.includes(type) ?? true);
  if (webhook.query === null) return ofType.map(({ id }) => id);

  const rows = await findMessages(db, new Set(ofType.map(({ message_id }) => message_id)));
  const rowOf = new Map(rows.map((row) => [row.message_id, row]));
  const seriesIds = ofType
    .filter(isAboutSeries)
    .flatMap(({ message_id }) => rowOf.get(message_id)?.series ?? []);
  const members = groupBy(await loadRows(db, 'series', seriesIds), ({ series }) => series);
  const mailsOf = (event: EventRow) => {
    const row = rowOf.get(event.message_id);
    const mails = row && isAboutSeries(event) ? members.get(row.series) : row && [row];
    return mails?.map(({ id }) => id) ?? [];
  };
  const matching = await filterMatching(
    db,
    store,
    parseQuery(webhook.query, Date.now()),
    new Set(ofType.flatMap(mailsOf)),
  );
  return ofType.filter((event) => mailsOf(event).some((id) => matching.has(id))).map(({ id }) => id);
}

async function offer(db: Database, store: Store, webhook: WebhookRow, events: EventRow[]): Promise<void> {
  if (webhook.status !== 'disabled')
    await enqueue(db, webhook.id, await eventsWanted(db, store, webhook, events), Date.now());
}

export async function offerEvents(db: Database, store: Store, events: EventRow[]): Promise<void> {
  if (events.length > 0)
    for (const webhook of await loadWebhooks(db)) await offer(db, store, webhook, events);
}

/** A mail is announced when it reaches its first list. A query for its second list matches only now. */
export async function offerCrossPosts(db: Database, store: Store, messageIds: Set<string>): Promise<void> {
  const about = await loadEventsAbout(db, messageIds, Date.now() - CROSS_POST_WINDOW_MS);
  const arrivals = about.filter(({ type }) => ARRIVALS.includes(type));
  if (arrivals.length === 0) return;
  for (const webhook of await loadWebhooks(db))
    if (webhook.query !== null)
      await offer(
        db,
        store,
        webhook,
        arrivals.filter(({ created }) => created >= webhook.created),
      );
}
