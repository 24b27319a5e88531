import { parseQuery } from '../../query/parse.ts';
import type { Query } from '../../query/tree.ts';
import type { Store } from '../../store/dialect/dialect.ts';
import type { EventType } from '../../store/durable-schema.ts';
import { loadEventsAbout, type EventRow } from '../../store/events/events.ts';
import { findMessages, loadRows } from '../../store/index/messages.ts';
import { enqueue } from '../../store/events/outbox.ts';
import type { Database } from '../../store/schema.ts';
import { filterMatching } from '../../store/search/matching.ts';
import { loadWebhooks, type WebhookRow } from '../../store/events/webhooks.ts';

const CROSS_POST_WINDOW_MS = 24 * 3_600_000;
const ARRIVALS: EventType[] = ['message.received', 'patch.received', 'series.completed'];

export function isAboutSeries({ type }: { type: EventType }): boolean {
  return type.startsWith('series.');
}

/** Which of these series match. Each term is judged by itself, or any cover would satisfy `NOT file:docs/`. */
async function seriesMatching(db: Database, store: Store, query: Query, ids: number[]): Promise<Set<number>> {
  const members = (await loadRows(db, 'series', ids)).filter(({ replaced }) => !replaced);
  const memberIds = members.map(({ id }) => id);
  async function judge(part: Query): Promise<Set<number>> {
    if (part.type === 'not') {
      const excluded = await judge(part.part);
      return new Set(ids.filter((id) => !excluded.has(id)));
    }
    if (part.type === 'and' || part.type === 'or') {
      const found: Set<number>[] = [];
      for (const each of part.parts) found.push(await judge(each));
      return new Set(ids.filter((id) => found[part.type === 'and' ? 'every' : 'some']((set) => set.has(id))));
    }
    const mails = await filterMatching(db, store, part, memberIds);
    return new Set(members.flatMap(({ id, series }) => (mails.has(id) && series) || []));
  }
  return judge(query);
}

/** The ids of the events that a webhook asks for. */
export async function eventsWanted(
  db: Database,
  store: Store,
  webhook: WebhookRow,
  events: EventRow[],
): Promise<number[]> {
  const types = webhook.events?.split(',');
  const ofType = events.filter(({ type }) => types?.includes(type) ?? true);
  if (webhook.query === null) return ofType.map(({ id }) => id);

  const query = parseQuery(webhook.query, Date.now());
  const rows = await findMessages(db, new Set(ofType.map(({ message_id }) => message_id)));
  const rowOf = new Map(rows.map((row) => [row.message_id, row]));
  const subjectOf = (event: EventRow) =>
    rowOf.get(event.message_id)?.[isAboutSeries(event) ? 'series' : 'id'];
  const subjects = (ofSeries: boolean) => [
    ...new Set(ofType.flatMap((event) => (isAboutSeries(event) === ofSeries && subjectOf(event)) || [])),
  ];
  const mails = await filterMatching(db, store, query, subjects(false));
  const series = await seriesMatching(db, store, query, subjects(true));
  return ofType
    .filter((event) => (isAboutSeries(event) ? series : mails).has(subjectOf(event) ?? 0))
    .map(({ id }) => id);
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
