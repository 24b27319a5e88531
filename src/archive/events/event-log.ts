import { groupBy } from '../../common/group-by.ts';
import type { Evidence } from '../../git/match.ts';
import type { State } from '../../query/tree.ts';
import type { Store } from '../../store/dialect/dialect.ts';
import type { EventType } from '../../store/durable-schema.ts';
import { insertEvents } from '../../store/events/events.ts';
import { loadRows } from '../../store/index/messages.ts';
import type { Database } from '../../store/schema.ts';
import type { CheckRecord } from '../tracking/check-record.ts';
import { loadStandings, type ReviewRecord, type Standing } from '../read/mail-status.ts';
import type { StateChange } from '../tracking/compute-states.ts';
import { isAboutSeries, offerEvents } from './enqueue.ts';

/** What only some types of event say. */
export interface EventDetails {
  review?: ReviewRecord;
  check?: CheckRecord;
  previousState?: State | null;
  /** Null when the archive computed the change. */
  by?: string | null;
  supersededBy?: string;
  commit?: string;
  evidence?: Evidence;
}

export interface Happening {
  type: EventType;
  /** The id of the mail, or of the series. */
  about: number;
  /** Given for what must be reported only once for each such name. */
  once?: string;
  details?: EventDetails;
}

/** What an event stores: that which may change later. The rest is read from the mail when it is sent. */
export interface Snapshot extends Pick<Standing, 'lists' | 'thread' | 'series' | 'state'>, EventDetails {
  /** The Message-IDs of a series' patches, in order. */
  patches?: string[];
}

/** Writes events in the caller's transaction, and schedules their delivery. */
export async function announce(db: Database, store: Store, happenings: Happening[]): Promise<void> {
  const rows = await loadRows(
    db,
    'id',
    happenings.map(({ about }) => about),
  );
  const byId = new Map(rows.map((row) => [row.id, row]));
  const standingOf = await loadStandings(db, rows);
  const members = await loadRows(
    db,
    'series',
    happenings.filter(isAboutSeries).map(({ about }) => about),
  );
  const patchesOf = groupBy(
    members
      .filter(({ kind, replaced }) => kind === 'patch' && !replaced)
      .sort((a, b) => (a.position ?? 0) - (b.position ?? 0)),
    ({ series }) => series,
  );

  const created = Date.now();
  const events = happenings.flatMap(({ type, about, once, details }) => {
    const row = byId.get(about);
    // A cover's state only mirrors that of its patches.
    if (!row || (type === 'patch.state_changed' && row.kind === 'cover')) return [];
    const { lists, thread, series, state } = standingOf(row);
    const patches = isAboutSeries({ type })
      ? patchesOf.get(about)?.map(({ message_id }) => message_id)
      : undefined;
    const snapshot: Snapshot = { lists, thread, series, state, patches, ...details };
    return {
      type,
      message_id: row.message_id,
      once: once === undefined ? null : `${type} ${once}`,
      created,
      json: JSON.stringify(snapshot),
    };
  });
  await offerEvents(db, store, await insertEvents(db, events));
}

export function stateHappenings(changes: StateChange[], by: string | null): Happening[] {
  return changes.map(({ id, previous }) => ({
    type: 'patch.state_changed',
    about: id,
    details: { previousState: previous, by },
  }));
}
