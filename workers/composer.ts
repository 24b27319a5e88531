import { readEvent, type ArchiveEvent } from '../src/archive/events/read.ts';
import { isArrivalOfAutoReply } from '../src/archive/notifications/auto-replies.ts';
import { eventForChat } from '../src/archive/notifications/chat.ts';
import { readDigest } from '../src/archive/notifications/digest.ts';
import { eventForMail, toMail } from '../src/archive/notifications/mail.ts';
import { readSeriesDigest } from '../src/archive/notifications/series-digest.ts';
import { readThanks } from '../src/archive/notifications/thanks.ts';
import { webhookUnsubscribeUrl } from '../src/archive/notifications/unsubscribe.ts';
import type { ViewParser } from '../src/archive/parse/views.ts';
import { toPayload } from '../src/http/event-payload.ts';
import { ALL_LISTS, linksOf } from '../src/http/links.ts';
import type { Store } from '../src/store/dialect/dialect.ts';
import { DAY_MS } from '../src/store/time.ts';
import { thankingListOf } from '../src/store/events/thanks.ts';
import type { RequestComposer } from '../src/webhooks/deliver.ts';

export interface Addressing {
  /** Keeps a receiver of two archives from taking one's event for a repeat of the other's. */
  archiveId: string;
  /** What links start with, including the path of the public URL. */
  origin: string;
  /** Having posted gives no right to read a private archive, so its watches rest. */
  isPrivate?: boolean;
}

/** Builds what a webhook is sent, in its format. */
export function createComposer(
  store: Store,
  { archiveId, origin, isPrivate }: Addressing,
  parser?: ViewParser,
): RequestComposer {
  return async (row, webhook) => {
    if (isPrivate && webhook.owner !== null) return undefined;
    // The time keeps ids apart in an archive that was brought back from a copy of its files.
    const id = `evt_${archiveId.slice(0, 8)}_${row.created.toString(36)}_${row.id}`;
    if (row.type === 'thanks')
      return readThanks(store.read, id, row.message_id, linksOf(thankingListOf(webhook), origin).series);

    const unsubscribe = await webhookUnsubscribeUrl(store, origin, webhook);
    if (row.type === 'digest' && webhook.series !== null) {
      const period = { since: Math.max(webhook.created, row.created - DAY_MS), until: row.created };
      const urlOf = (event: ArchiveEvent) => toPayload(event, origin).data.url;
      const digest = await readSeriesDigest(store.read, webhook.series, period, urlOf, parser);
      return digest && toMail(id, webhook.id, digest, unsubscribe);
    }
    if (row.type === 'digest') {
      const q = webhook.query ?? '';
      const digest = await readDigest(store, q, {
        queue: linksOf(ALL_LISTS, origin).search({ view: 'queue', ...(q && { q }) }),
        series: ({ key, lists }) => linksOf(lists[0] ?? ALL_LISTS, origin).series(key),
      });
      return digest && toMail(id, webhook.id, digest, unsubscribe);
    }

    const event = await readEvent(store.read, row, parser);
    if (!event) return undefined;
    const payload = toPayload(event, origin);
    if (webhook.format === 'standard') return { id, body: JSON.stringify(payload) };
    if (await isArrivalOfAutoReply(store.read, event)) return undefined;
    return webhook.format === 'chat'
      ? { id, body: eventForChat(event, payload.data.url) }
      : toMail(id, webhook.id, eventForMail(event, payload.data.url), unsubscribe);
  };
}
