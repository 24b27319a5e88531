import { asError } from 'catch-unknown';
import { parseQuery } from '../../query/parse.ts';
import type { Query } from '../../query/tree.ts';
import { isOutage } from '../../store/dialect/dialect.ts';
import { withSavepoint } from '../../store/dialect/savepoint.ts';
import type { EventType } from '../../store/durable-schema.ts';
import { loadEventsAbout, type EventRow } from '../../store/events/events.ts';
import { scheduleDeliveries } from '../../store/events/outbox.ts';
import { loadWebhooks, saveAttempts, type WebhookRow } from '../../store/events/webhooks.ts';
import { findByMessageIds, loadRows } from '../../store/index/messages.ts';
import { filterMatching } from '../../store/search/matching.ts';
import { DAY_MS } from '../../store/time.ts';
import type { Writing } from '../settle/subscriber.ts';
import { sortForWatchers } from './watched-series.ts';

/** A mail that reaches a second list later than this is not delivered to that list's webhooks. */
const CROSS_POST_WINDOW_MS = DAY_MS;
const ARRIVAL_TYPES: EventType[] = [
  'message.received',
  'patch.received',
  'series.completed',
  'series.updated',
];

export function isAboutSeries({ type }: { type: EventType }): boolean {
  return type.startsWith('series.');
}

/** Each term is tested on the whole series, since otherwise any cover would satisfy `NOT file:docs/`. */
async function filterMatchingSeries(scope: Writing, query: Query, ids: number[]): Promise<Set<number>> {
  const members = (await loadRows(scope.db, 'series', ids)).filter(({ replaced }) => !replaced);
  const memberIds = members.map(({ id }) => id);
  async function evaluate(part: Query): Promise<Set<number>> {
    if (part.type === 'not') {
      const excluded = await evaluate(part.part);
      return new Set(ids.filter((id) => !excluded.has(id)));
    }
    if (part.type === 'and' || part.type === 'or') {
      const found: Set<number>[] = [];
      for (const each of part.parts) found.push(await evaluate(each));
      return new Set(ids.filter((id) => found[part.type === 'and' ? 'every' : 'some']((set) => set.has(id))));
    }
    const mails = await filterMatching(scope.db, scope.fullText, part, memberIds);
    return new Set(members.flatMap(({ id, series }) => (mails.has(id) && series) || []));
  }
  return evaluate(query);
}

function filterByType(webhook: WebhookRow, events: EventRow[]): EventRow[] {
  if (webhook.format === 'digest' || webhook.format === 'thanks') return [];
  const types = webhook.events?.split(',');
  return events.filter(({ type }) => types?.includes(type) ?? true);
}

/** Returns the ids of the events that match a webhook's types and query. */
export async function filterEvents(
  scope: Writing,
  webhook: WebhookRow,
  events: EventRow[],
): Promise<number[]> {
  const ofType = filterByType(webhook, events);
  if (webhook.series !== null)
    return (await sortForWatchers(scope.db, ofType)).get(webhook.series)?.map(({ id }) => id) ?? [];
  if (webhook.query === null) return ofType.map(({ id }) => id);

  const query = parseQuery(webhook.query, scope.now);
  const rows = await findByMessageIds(scope.db, new Set(ofType.map(({ message_id }) => message_id)));
  const rowOf = new Map(rows.map((row) => [row.message_id, row]));
  const targetOf = (event: EventRow) => rowOf.get(event.message_id)?.[isAboutSeries(event) ? 'series' : 'id'];
  const targets = (ofSeries: boolean) => [
    ...new Set(ofType.flatMap((event) => (isAboutSeries(event) === ofSeries && targetOf(event)) || [])),
  ];
  const mails = await filterMatching(scope.db, scope.fullText, query, targets(false));
  const series = await filterMatchingSeries(scope, query, targets(true));
  return ofType
    .filter((event) => (isAboutSeries(event) ? series : mails).has(targetOf(event) ?? 0))
    .map(({ id }) => id);
}

/** A query that fails is a fault of its webhook alone, whose events then count as failed and can be replayed. */
async function enqueueForWebhook(scope: Writing, webhook: WebhookRow, events: EventRow[]): Promise<void> {
  const { db, now } = scope;
  const ids = filterByType(webhook, events).map(({ id }) => id);
  if (webhook.status === 'disabled' || ids.length === 0) return;
  if (webhook.query === null) return scheduleDeliveries(db, webhook.id, ids, now);
  let matching: number[];
  try {
    matching = await withSavepoint(db, () => filterEvents(scope, webhook, events));
  } catch (cause) {
    if (isOutage(cause)) throw cause;
    const error = `cannot evaluate the query: ${asError(cause).message}`;
    await saveAttempts(db, webhook.id, [
      { event: ids[0] ?? null, started: now, milliseconds: 0, status: null, error },
    ]);
    return scheduleDeliveries(db, webhook.id, ids, now, 'failed');
  }
  await scheduleDeliveries(db, webhook.id, matching, now);
}

/** Schedules the delivery of new events to each webhook that wants them. */
export async function enqueueWebhooks(scope: Writing, events: EventRow[]): Promise<void> {
  let watched: Map<string, EventRow[]> | undefined;
  for (const webhook of events.length > 0 ? await loadWebhooks(scope.db) : []) {
    if (webhook.series === null) await enqueueForWebhook(scope, webhook, events);
    else {
      watched ??= await sortForWatchers(scope.db, events);
      await enqueueForWebhook(scope, webhook, watched.get(webhook.series) ?? []);
    }
  }
}

/** Events are logged when a mail reaches its first list, so a query for its second list must be tested again now. */
export async function enqueueCrossPosts(scope: Writing, messageIds: Set<string>): Promise<void> {
  const about = await loadEventsAbout(scope.db, messageIds, scope.now - CROSS_POST_WINDOW_MS);
  const arrivals = about.filter(({ type }) => ARRIVAL_TYPES.includes(type));
  if (arrivals.length === 0) return;
  for (const webhook of await loadWebhooks(scope.db))
    if (webhook.query !== null)
      await enqueueForWebhook(
        scope,
        webhook,
        arrivals.filter(({ created }) => created >= webhook.created),
      );
}
