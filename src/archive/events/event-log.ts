import { group } from 'd3-array';
import type { EventType } from '../../store/durable-schema.ts';
import { insertEvents } from '../../store/events/events.ts';
import { loadRows } from '../../store/index/messages.ts';
import { loadBaseFields, type BaseFields } from '../settle/base-fields.ts';
import { markLive } from '../scheduling/bases.ts';
import { loadDependencyFields } from '../references/dependencies.ts';
import { loadMailStatuses, type MailStatus } from '../read/mail-status.ts';
import type { DelegateChange } from '../settle/delegates.ts';
import type { StateChanges } from '../settle/states.ts';
import { enqueueWebhooks, isAboutSeries, type EventScope } from './enqueue.ts';
import type { EventDetails } from './event-details.ts';
import { logPatchworkChanges } from '../../patchwork/events/changes.ts';
import { isCurrentPatch } from '../settle/current-patch.ts';

export interface NewEvent {
  type: EventType;
  /** The id of the mail, or of the series. */
  about: number;
  /** If this is set, only the first event of this type with this key is logged. */
  once?: string;
  details?: EventDetails;
}

/** An event stores only the fields that may change later. The rest is read from the mail on delivery. */
export interface EventSnapshot
  extends Pick<MailStatus, 'lists' | 'thread' | 'series' | 'state'>, EventDetails, Partial<BaseFields> {
  /** The keys of the series that a series needs. */
  dependsOn?: string[];
  /** The Message-IDs of a series' patches, in order. */
  patches?: string[];
}

export interface EventLog {
  /** Writes events, and schedules their delivery to the webhooks that want them. */
  add(events: NewEvent[]): Promise<void>;
}

export function createEventLog(scope: EventScope): EventLog {
  return { add: (events) => addEvents(scope, events) };
}

async function addEvents(scope: EventScope, newEvents: NewEvent[]): Promise<void> {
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
    // A cover's state only mirrors that of its patches.
    if (!row || (type === 'patch.state_changed' && row.kind === 'cover')) return [];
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
  const announced = newEvents.filter(({ type }) => type === 'series.completed' || type === 'series.updated');
  await markLive(
    db,
    announced.map(({ about }) => about),
    created,
  );
  await logPatchworkChanges(
    db,
    newEvents.flatMap(({ about, ...event }) => {
      const row = byId.get(about);
      return row ? { ...event, row } : [];
    }),
  );
}

export function toStateEvents(changes: StateChanges['changes'], by: string | null): NewEvent[] {
  return changes.map(({ id: about, ...change }) =>
    'waiting' in change
      ? { type: 'series.turn_changed', about, details: change }
      : { type: 'patch.state_changed', about, details: { previousState: change.previous, by } },
  );
}

/** A cover's delegate only mirrors that of its patches. */
export function toDelegateEvents(changes: DelegateChange[], by: string | null): NewEvent[] {
  return changes.flatMap(({ row, ...change }) =>
    row.kind === 'cover' ? [] : { type: 'patch.delegated', about: row.id, details: { ...change, by } },
  );
}
