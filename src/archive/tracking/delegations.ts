// A delegation hands a patch to a user. It outranks the rules, and passes on to later revisions.
import { bit } from '../../store/schema.ts';
import { toIso } from '../phrases/time.ts';
import { markMails, type AnnotationKind } from './annotate.ts';
import { MAX_LENGTH, requireName, requireText } from './validate.ts';

/** A user's name, null for nobody, or `auto` to let earlier revisions and the rules decide again. */
export type DelegateChoice = string | null | { auto: true };

export interface Delegation {
  delegate: DelegateChoice;
  note: string | null;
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
  apply(action, mails, { delegate }) {
    if (delegate !== null) action.report([{ type: 'userNamed', name: delegate }]);
    markMails(action, mails);
  },
  revert: markMails,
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
