// A decision is a state that a person sets. It outranks the state that the archive computes.
import type { State } from '../../query/tree.ts';
import type { Store } from '../../store/dialect/dialect.ts';
import { loadRows } from '../../store/index/messages.ts';
import type { Database, MessageRow } from '../../store/schema.ts';
import { saveOverridden } from '../../store/tracking/states.ts';
import { toStateEvents } from '../events/event-log.ts';
import { toIso } from '../read/time.ts';
import { annotate, readHistory, type AnnotationKind, type AnnotationTarget } from './annotate.ts';
import { refreshStatesOf } from './compute-states.ts';
import { loadPatchFacts } from './patch-facts.ts';
import { computeState } from './state-rules.ts';
import { MAX_LENGTH, requireName, requireText } from './validate.ts';

export interface Decision {
  /** Null lets the archive compute the state again. */
  state: State | null;
  note: string | null;
  by: string;
}

export type DecisionRecord = Decision & { date: string };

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

const DECISION: AnnotationKind<'decisions', Decision, DecisionRecord> = {
  table: 'decisions',
  parse({ state, note, by }) {
    requireName('the name of the person who sets the state', by);
    requireText('the note', note, MAX_LENGTH.note);
    return { state, note, overrides: null };
  },
  withinSeries: (mails, { state }) =>
    mails.filter(({ state_reason }) => state === null || !FINISHED_BY_FACT.includes(state_reason)),
  async apply({ db }, mails, { actor }) {
    await noteOverriddenStates(db, mails);
    return toStateEvents((await refreshStatesOf(db, mails)).changes, actor);
  },
  toRecord: ({ state, note, actor, created }) => ({ state, note, by: actor, date: toIso(created) }),
};

/** Sets a state, and returns the affected mails with the state that each has now. */
export async function setState(store: Store, target: AnnotationTarget, decision: Decision) {
  const { mails } = await annotate(store, DECISION, target, decision, decision.by);
  return mails.map(({ message_id, state }) => ({ messageId: message_id, state }));
}

/** Returns the states that people have set on a mail, oldest first. */
export function readDecisions(db: Database, row: MessageRow): Promise<DecisionRecord[]> {
  return readHistory(db, DECISION, row);
}
