import { group } from 'd3-array';
import type { Change } from '../../archive/settle/changes.ts';
import { loadRows } from '../../store/index/messages.ts';
import type { Database } from '../../store/schema.ts';
import { idKindOf } from '../model/ids.ts';
import { inProjects } from '../model/project-mail.ts';
import { insertPatchworkEvents, loadLatestCheckIds, type NewPatchworkEvent } from '../store/events.ts';

type Logged = Change<'state' | 'delegate' | 'checked'>;
type Counterpart = Omit<NewPatchworkEvent, 'list' | 'message_id'>;

const mailOf = (change: Logged) => (change.type === 'checked' ? change.mail : change.row.id);

function counterpartOf(
  change: Logged,
  actor: string | null,
  checkId: (context: string) => number | undefined,
): Counterpart | null {
  if (change.type === 'state')
    return (
      change.previous && {
        category: 'patch-state-changed',
        previous: change.previous,
        current: change.state,
        actor,
      }
    );
  if (change.type === 'delegate')
    return {
      category: 'patch-delegated',
      previous: change.previousDelegate,
      current: change.delegate,
      actor,
    };
  const check_id = checkId(change.check.context);
  return check_id ? { category: 'check-created', check_id, actor } : null;
}

/** Logs each change of a patch in every project that has the patch. */
export async function logChanges(db: Database, changes: Logged[], by: string | null): Promise<void> {
  const patches = (await loadRows(db, 'id', changes.map(mailOf))).filter((row) => idKindOf(row) === 'patch');
  const checks = await loadLatestCheckIds(
    db,
    changes.some(({ type }) => type === 'checked') ? patches.map(({ message_id }) => message_id) : [],
  );
  const checkIds = new Map(checks.map(({ id, message_id, context }) => [`${message_id} ${context}`, id]));
  const projectsOf = group(await inProjects(db, patches), ({ row }) => row.id);
  const events = changes.flatMap((change) =>
    (projectsOf.get(mailOf(change)) ?? []).flatMap(({ row: { message_id }, list }) => {
      const counterpart = counterpartOf(change, by, (context) => checkIds.get(`${message_id} ${context}`));
      return counterpart ? { ...counterpart, list, message_id } : [];
    }),
  );
  await insertPatchworkEvents(db, events);
}
