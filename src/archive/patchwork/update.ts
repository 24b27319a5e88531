import type { State } from '../../query/tree.ts';
import type { Store } from '../../store/dialect/dialect.ts';
import type { Listed } from '../../store/patchwork/marks.ts';
import { loadDelegates } from '../../store/tracking/delegates.ts';
import { requireUser } from '../admin/tokens.ts';
import { withRelationEvents } from '../events/patchwork-changes.ts';
import { requireMail } from '../read/mail.ts';
import { inAction, requireList, type Actor } from '../tracking/action.ts';
import { annotate } from '../tracking/annotate.ts';
import { DECISION } from '../tracking/decisions.ts';
import { DELEGATION } from '../tracking/delegations.ts';
import { inTransaction } from '../transaction.ts';
import type { Entry } from './entries.ts';
import { setMarks, type Marks } from './marks.ts';
import { setRelated } from './related.ts';

/** A field that is left out stays as it is. */
export interface PatchChange extends Marks {
  state?: State;
  delegate?: string | null;
  related?: Entry[];
}

const toListed = ({ row, list }: Entry): Listed => ({ message_id: row.message_id, list });

/**
 * Makes all of the changes or none. Clients send back fields that they did not change, so a state or a delegate that
 * the patch already has is no decision.
 */
export async function updatePatch(store: Store, patch: Entry, change: PatchChange, by: Actor): Promise<void> {
  const { state, delegate, related, ...marks } = change;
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
    await setMarks(db, toListed(patch), marks, by);
    if (related)
      await withRelationEvents(db, [patch, ...related].map(toListed), action.by, () =>
        setRelated(db, toListed(patch), related.map(toListed), by),
      );
    return {};
  });
}

export function setAddressed(store: Store, comment: Entry, addressed: boolean | null | undefined, by: Actor) {
  return inTransaction(store, ({ db }) => setMarks(db, toListed(comment), { addressed }, by));
}
