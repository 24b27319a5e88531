import { requireUser } from '../../archive/access/tokens.ts';
import { requireMail } from '../../archive/read/mail.ts';
import { inAction, requireList, type Actor } from '../../archive/tracking/action.ts';
import { annotate } from '../../archive/tracking/annotate.ts';
import { DECISION } from '../../archive/tracking/decisions.ts';
import { DELEGATION } from '../../archive/tracking/delegations.ts';
import { inTransaction } from '../../archive/transaction.ts';
import type { State } from '../../query/tree.ts';
import type { Store } from '../../store/dialect/dialect.ts';
import { loadDelegates } from '../../store/tracking/delegates.ts';
import type { Listed } from '../store/project-fields.ts';
import { setProjectFields, type ProjectFields } from './project-fields.ts';
import type { ProjectMail } from './project-mail.ts';
import { setRelated, withRelationEvents } from './related.ts';

/** A field that is left out stays as it is. */
export interface PatchChange extends ProjectFields {
  state?: State;
  delegate?: string | null;
  related?: ProjectMail[];
}

const toListed = ({ row, list }: ProjectMail): Listed => ({ message_id: row.message_id, list });

/**
 * Makes all of the changes or none. Clients send back fields that they did not change, so a state or a delegate that
 * the patch already has is no decision.
 */
export async function updatePatch(
  store: Store,
  patch: ProjectMail,
  change: PatchChange,
  by: Actor,
): Promise<void> {
  const { state, delegate, related, ...projectFields } = change;
  const messageId = patch.row.message_id;
  const targets = [{ messageId, wholeSeries: false }];
  requireList(by, [patch.list], `<${messageId}>`);
  await inAction(store, by, {}, async (action) => {
    const { db } = action;
    const current = (await loadDelegates(db, [messageId])).get(messageId)?.delegate ?? null;
    if (delegate !== undefined && delegate !== current)
      await annotate(action, DELEGATION, targets, {
        delegate: delegate && (await requireUser(db, delegate)),
        note: null,
      });
    if (state && state !== (await requireMail(db, messageId)).state)
      await annotate(action, DECISION, targets, { state, note: null });
    await setProjectFields(db, toListed(patch), projectFields, by);
    if (related)
      await withRelationEvents(db, [patch, ...related].map(toListed), action.by, () =>
        setRelated(db, toListed(patch), related.map(toListed), by),
      );
    return {};
  });
}

export function setAddressed(
  store: Store,
  comment: ProjectMail,
  addressed: boolean | null | undefined,
  by: Actor,
) {
  return inTransaction(store, ({ db }) => setProjectFields(db, toListed(comment), { addressed }, by));
}
