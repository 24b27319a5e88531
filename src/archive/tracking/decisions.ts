// A decision is a state that a person sets. It outranks the state that the archive computes.
import type { State } from '../../query/tree.ts';
import type { Store } from '../../store/dialect/dialect.ts';
import { loadRows } from '../../store/index/messages.ts';
import type { Database, MessageRow } from '../../store/schema.ts';
import { saveOverridden } from '../../store/tracking/states.ts';
import { toStateEvents } from '../events/event-log.ts';
import { toIso } from '../read/time.ts';
import { inAction, nameOf, type Action, type Actor } from './action.ts';
import { annotate, readAnnotations, type AnnotationKind } from './annotate.ts';
import { refreshStatesOf } from './compute-states.ts';
import { loadPatchFacts } from './patch-facts.ts';
import { computeState } from './state-rules.ts';
import type { AnnotationTarget } from './targets.ts';
import { MAX_LENGTH, requireName, requireText } from './validate.ts';

export interface Decision {
  /** Null lets the archive compute the state again. */
  state: State | null;
  note: string | null;
}

export type DecisionRecord = Decision & { by: string; date: string; isUndone: boolean };

/** A state that is set on a series leaves its landed and superseded patches alone. */
const FINISHED_BY_FACT: MessageRow['state_reason'][] = ['landed', 'another-landed', 'replaced', 'revised'];

/** A later fact can then be told from one that the person knew of, whatever date it claims. */
async function noteOverriddenStates(db: Database, mails: MessageRow[]): Promise<void> {
  const ids = new Set(mails.map(({ id }) => id));
  const members = await loadRows(
    db,
    'series',
    mails.flatMap(({ series }) => series ?? []),
  );
  for (const facts of await loadPatchFacts(db, [
    ...members,
    ...mails.filter(({ series }) => series === null),
  ]))
    if (facts.decision && ids.has(facts.row.id))
      await saveOverridden(db, facts.decision.id, computeState(facts).state);
}

async function refresh({ db, by }: Action, mails: MessageRow[]) {
  return toStateEvents((await refreshStatesOf(db, mails)).changes, by);
}

export const DECISION: AnnotationKind<'decisions', Decision, DecisionRecord> = {
  name: 'state',
  table: 'decisions',
  parse({ state, note }) {
    requireText('the note', note, MAX_LENGTH.note);
    return { state, note, overrides: null };
  },
  withinSeries: (mails, { state }) =>
    mails.filter(({ state_reason }) => state === null || !FINISHED_BY_FACT.includes(state_reason)),
  async apply(action, mails) {
    await noteOverriddenStates(action.db, mails);
    return refresh(action, mails);
  },
  revert: refresh,
  describe: ({ state, note }) => ({ text: state ? `set ${state}` : 'left the state to the archive', note }),
  toRecord: ({ state, note, actor, created, undone_by }) => ({
    state,
    note,
    by: actor,
    date: toIso(created),
    isUndone: undone_by !== null,
  }),
};

/** Sets the state of one patch or series, and returns its mails with the state that each has now. */
export async function setState(store: Store, target: AnnotationTarget, decision: Decision & { by: Actor }) {
  requireName('the name of the person who sets the state', nameOf(decision.by));
  const { mails } = await inAction(store, decision.by, {}, (action) =>
    annotate(action, DECISION, [target], decision),
  );
  return mails.map(({ message_id, state }) => ({ messageId: message_id, state }));
}

/** Returns the states that people have set on a mail, oldest first. */
export function readDecisions(db: Database, row: MessageRow): Promise<DecisionRecord[]> {
  return readAnnotations(db, DECISION, row);
}
