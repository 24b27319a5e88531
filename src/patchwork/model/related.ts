// Patches that a person says belong together, such as a fix and its backports.
import { group } from 'd3-array';
import { requireList, type Actor } from '../../archive/tracking/action.ts';
import type { Database } from '../../store/schema.ts';
import { insertPatchworkEvents, type NewPatchworkEvent } from '../store/events.ts';
import {
  loadProjectFields,
  loadRelated,
  saveProjectFields,
  type Listed,
  type ProjectFieldsRow,
} from '../store/project-fields.ts';
import { giveRelationId } from './ids.ts';
import { readProjectFields } from './project-fields.ts';

class AlreadyRelated extends Error {
  readonly statusCode = 409;
}

/** A patch that all others have left, or whose partner was removed, is in no group. */
async function groupsOf(db: Database, members: ProjectFieldsRow[]): Promise<number[]> {
  const related = await loadRelated(
    db,
    members.flatMap(({ relation }) => relation ?? []),
  );
  return [...group(related, ({ relation }) => relation)].flatMap(([relation, patches]) =>
    relation !== null && patches.length > 1 ? relation : [],
  );
}

/** Relates a patch to others, or with none takes it out of its group. */
export async function setRelated(db: Database, patch: Listed, others: Listed[], by: Actor): Promise<void> {
  const members = [];
  for (const each of [patch, ...others]) {
    requireList(by, [each.list], `<${each.message_id}>`);
    members.push(await readProjectFields(db, each));
  }
  const groups = await groupsOf(db, members);
  if (groups.length > 1)
    throw new AlreadyRelated(
      'these patches are in different groups of related patches; take one out of its group first',
    );
  const relation = others.length > 0 ? (groups[0] ?? (await giveRelationId(db))) : null;
  for (const member of members)
    if (member.relation !== relation) await saveProjectFields(db, member, { relation });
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
