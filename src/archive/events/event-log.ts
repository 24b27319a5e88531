import { group, index } from 'd3-array';
import { insertEvents } from '../../store/events/events.ts';
import { loadRows } from '../../store/index/messages.ts';
import { loadMailStatuses, type MailStatus } from '../read/mail-status.ts';
import { loadDependencyFields } from '../references/dependencies.ts';
import { loadBaseFields, type BaseFields } from '../settle/base-fields.ts';
import { ofType } from '../settle/changes.ts';
import { isCurrentPatch } from '../settle/current-patch.ts';
import type { Subscriber, Writing } from '../settle/subscriber.ts';
import { enqueueCrossPosts, enqueueWebhooks, isAboutSeries } from './enqueue.ts';
import type { EventDetails } from './event-details.ts';
import { mailsNamedBy, toEvents, type NewEvent } from './to-events.ts';

/** An event stores only the fields that may change later. The rest is read from the mail on delivery. */
export interface EventSnapshot
  extends Pick<MailStatus, 'lists' | 'thread' | 'series' | 'state'>, EventDetails, Partial<BaseFields> {
  /** The keys of the series that a series needs. */
  dependsOn?: string[];
  /** The Message-IDs of a series' patches, in order. */
  patches?: string[];
}

async function addEvents(scope: Writing, newEvents: NewEvent[]): Promise<void> {
  const { db, now: created } = scope;
  const rows = await loadRows(
    db,
    'id',
    newEvents.map(({ about }) => about),
  );
  const byId = new Map(rows.map((row) => [row.id, row]));
  const statusOf = await loadMailStatuses(db, rows);
  const seriesIds = newEvents.filter(isAboutSeries).map(({ about }) => about);
  const members = await loadRows(db, 'series', seriesIds);
  const baseOf = await loadBaseFields(db, seriesIds);
  const dependenciesOf = await loadDependencyFields(db, seriesIds);
  const patchesOf = group(
    members.filter((row) => isCurrentPatch({ row })).sort((a, b) => (a.position ?? 0) - (b.position ?? 0)),
    ({ series }) => series,
  );

  const events = newEvents.flatMap(({ type, about, once, details }) => {
    const row = byId.get(about);
    // A copy that is not the one shown has no row.
    if (!row) return [];
    const { lists, thread, series, state } = statusOf(row);
    const patches = isAboutSeries({ type })
      ? patchesOf.get(about)?.map(({ message_id }) => message_id)
      : undefined;
    const applying = isAboutSeries({ type }) && {
      ...baseOf(about),
      dependsOn: dependenciesOf(about).dependsOn,
    };
    const snapshot: EventSnapshot = { lists, thread, series, state, patches, ...applying, ...details };
    return {
      type,
      message_id: row.message_id,
      once: once === undefined ? null : `${type} ${once}`,
      created,
      json: JSON.stringify(snapshot),
    };
  });
  await enqueueWebhooks(scope, await insertEvents(db, events));
}

/** Writes the events for what is news, and schedules their delivery to the webhooks that want them. */
export const logEvents: Subscriber = async (writing, { news, by }) => {
  const mails = index(await loadRows(writing.db, 'id', news.flatMap(mailsNamedBy)), ({ id }) => id);
  const events = news.flatMap((change) => toEvents(change, by, mails));
  if (events.length > 0) await addEvents(writing, events);
  const copies = ofType(news, 'received').flatMap(({ former }) => former?.row.message_id ?? []);
  await enqueueCrossPosts(writing, new Set(copies));
};
