// A delegation hands a patch to a user. It outranks the rules, and passes on to later revisions.
import { bit, type MessageRow } from '../../store/schema.ts';
import { toDelegateEvents } from '../events/event-log.ts';
import { giveUserId } from '../../patchwork/model/ids.ts';
import { toIso } from '../phrases/time.ts';
import type { Action } from './action.ts';
import type { AnnotationKind } from './annotate.ts';
import { refreshDelegates } from '../settle/delegates.ts';
import { MAX_LENGTH, requireName, requireText } from './validate.ts';

/** A user's name, null for nobody, or `auto` to let earlier revisions and the rules decide again. */
export type DelegateChoice = string | null | { auto: true };

export interface Delegation {
  delegate: DelegateChoice;
  note: string | null;
}

async function refresh({ db, by }: Action, mails: MessageRow[]) {
  return toDelegateEvents(await refreshDelegates(db, mails), by);
}

/** It takes any name, so that a delegate can be taken over from another system. `triage` asks for a user. */
export const DELEGATION: AnnotationKind<
  'delegations',
  Delegation,
  Delegation & { by: string; date: string }
> = {
  name: 'delegate',
  table: 'delegations',
  parse({ delegate, note }) {
    const name = typeof delegate === 'string' ? delegate : null;
    if (name !== null) requireName("the delegate's name", name);
    requireText('the note', note, MAX_LENGTH.note);
    return { delegate: name, is_auto: bit(name !== delegate), is_for_series: 0, note };
  },
  onSeries: { is_for_series: 1 },
  async apply(action, mails, { delegate }) {
    if (delegate !== null) await giveUserId(action.db, delegate);
    return refresh(action, mails);
  },
  revert: refresh,
  describe: ({ delegate, is_auto, note }) => ({
    text: is_auto ? 'left the delegate to the rules' : `handed it to ${delegate ?? 'nobody'}`,
    note,
  }),
  toRecord: ({ delegate, is_auto, note, actor, created }) => ({
    delegate: is_auto ? { auto: true } : delegate,
    note,
    by: actor,
    date: toIso(created),
  }),
};
