import { group } from 'd3-array';
import type { EventType } from '../../store/durable-schema.ts';
import { insertPatchworkEvents, loadLatestCheckIds, type NewPatchworkEvent } from '../store/events.ts';
import { loadProjectFields, type Listed } from '../store/project-fields.ts';
import type { Database, MessageRow } from '../../store/schema.ts';
import { idKindOf } from '../model/ids.ts';
import type { EventDetails } from '../../archive/events/event-details.ts';
import { inProjects } from '../model/project-mail.ts';

export interface Change {
  type: EventType;
  row: MessageRow;
  details?: EventDetails;
}

type Counterpart = Omit<NewPatchworkEvent, 'list' | 'message_id'>;

function counterpartOf(
  { type, row, details = {} }: Change,
  checkIds: Map<string, number>,
): Counterpart | null {
  const { by: actor = null, previousState, previousDelegate = null, delegate = null, check } = details;
  if (type === 'patch.state_changed' && previousState)
    return { category: 'patch-state-changed', previous: previousState, current: row.state, actor };
  if (type === 'patch.delegated')
    return { category: 'patch-delegated', previous: previousDelegate, current: delegate, actor };
  const check_id = check && checkIds.get(`${row.message_id} ${check.context}`);
  return check && check_id ? { category: 'check-created', check_id, actor: check.by } : null;
}

/** Logs Patchwork's counterpart of each event that has one, in every project that has the patch. */
export async function logPatchworkChanges(db: Database, all: Change[]): Promise<void> {
  const ofPatches = all.filter(({ row }) => idKindOf(row) === 'patch');
  const checks = await loadLatestCheckIds(
    db,
    ofPatches.flatMap(({ row, details }) => (details?.check ? row.message_id : [])),
  );
  const checkIds = new Map(checks.map(({ id, message_id, context }) => [`${message_id} ${context}`, id]));
  const changes = ofPatches.flatMap((change) => {
    const counterpart = counterpartOf(change, checkIds);
    return counterpart ? { row: change.row, counterpart } : [];
  });
  const entries = await inProjects(
    db,
    changes.map(({ row }) => row),
  );
  const entriesById = group(entries, ({ row }) => row.id);
  const events = changes.flatMap(({ row: { id, message_id }, counterpart }) =>
    (entriesById.get(id) ?? []).map(({ list }) => ({ ...counterpart, list, message_id })),
  );
  await insertPatchworkEvents(db, events);
}

/** Runs `relate`, and logs an event for each of these patches whose group of related patches it changed. */
export async function withRelationEvents(
  db: Database,
  patches: Listed[],
  actor: string,
  relate: () => Promise<unknown>,
): Promise<void> {
  const load = () =>
    loadProjectFields(
      db,
      patches.map(({ message_id }) => message_id),
    );
  const before = new Map(
    (await load()).map(({ message_id, list, relation }) => [`${list} ${message_id}`, relation]),
  );
  await relate();
  const events = (await load()).flatMap(({ message_id, list, relation }): NewPatchworkEvent[] => {
    const previous = before.get(`${list} ${message_id}`)?.toString() ?? null;
    const current = relation?.toString() ?? null;
    return previous === current
      ? []
      : [{ category: 'patch-relation-changed', list, message_id, previous, current, actor }];
  });
  await insertPatchworkEvents(db, events);
}
