import type { State } from '../../query/tree.ts';
import type { Store } from '../../store/dialect/dialect.ts';
import type { Database, MessageRow } from '../../store/schema.ts';
import { loadDelegates } from '../../store/tracking/delegates.ts';
import { requireUser } from '../access/tokens.ts';
import { BadInput } from '../errors.ts';
import { inAction, nameOf, Unstored, type ActionOptions, type Actor } from './action.ts';
import { carryOut, messageIdsOf, planAnnotation, reload, type AnyPlan } from './annotate.ts';
import { findRepeated, requireNothingUnseen } from './conflicts.ts';
import { CORRECTION } from './correction-kind.ts';
import { DECISION } from './decisions.ts';
import { DELEGATION, type DelegateChoice } from './delegations.ts';
import type { AnnotationTarget } from './targets.ts';
import { requireName } from './validate.ts';

/** A field that is left out stays as it is. */
export interface Triage {
  /** `auto` lets the archive compute the state again. */
  state?: State | 'auto';
  delegate?: DelegateChoice;
  note?: string | null;
  by: Actor;
}

export interface TriagedMail {
  messageId: string;
  state: State | null;
  delegate: string | null;
}

export async function toTriagedMails(db: Database, mails: MessageRow[]): Promise<TriagedMail[]> {
  const delegates = await loadDelegates(db, messageIdsOf(mails));
  return mails.map(({ message_id, state }) => ({
    messageId: message_id,
    state,
    delegate: delegates.get(message_id)?.delegate ?? null,
  }));
}

/** Sets a state, a delegate or both as one action, and returns the mails as they are afterwards. */
export async function triage(
  store: Store,
  targets: AnnotationTarget[],
  { state, delegate: typed, note: typedNote, by }: Triage,
  options: ActionOptions = {},
): Promise<{ action: number | null; items: TriagedMail[] }> {
  if (state === undefined && typed === undefined)
    throw new BadInput('expected a state or a delegate to set, got neither');
  requireName(`the name of the person who sets the ${state ? 'state' : 'delegate'}`, nameOf(by));
  const delegate = typeof typed === 'string' ? await requireUser(store.read, typed) : typed;
  const note = typedNote || null;
  return inAction(store, by, options, async (action) => {
    const plans: AnyPlan[] = [];
    if (delegate !== undefined)
      plans.push(await planAnnotation(action, DELEGATION, targets, { delegate, note: state ? null : note }));
    if (state)
      plans.push(
        await planAnnotation(action, DECISION, targets, { state: state === 'auto' ? null : state, note }),
      );
    const named = plans[0]?.named ?? [];
    const result = async () => ({ items: await toTriagedMails(action.db, await reload(action.db, named)) });

    const repeated = await findRepeated(action, plans);
    // A correction changes states, and passes delegates on to a later revision.
    await requireNothingUnseen(action, [...plans.map(({ kind }) => kind), CORRECTION], named, repeated);
    if (repeated) throw new Unstored(await result(), repeated);
    for (const plan of plans) await carryOut(action, plan);
    return result();
  });
}
