// A decision is a state that a person sets. It outranks the state that the archive computes.
import type { State } from '../../query/tree.ts';
import type { Store } from '../../store/dialect/dialect.ts';
import type { Database, MessageRow } from '../../store/schema.ts';
import { toStateEvents } from '../events/event-log.ts';
import { toIso } from '../read/time.ts';
import { annotate, readHistory, type AnnotationKind, type AnnotationTarget } from './annotate.ts';
import { refreshStates } from './compute-states.ts';
import { MAX_LENGTH, requireName, requireText } from './validate.ts';

export interface Decision {
  /** Null lets the archive compute the state again. */
  state: State | null;
  note: string | null;
  by: string;
}

export type DecisionRecord = Decision & { date: string };

const DECISION: AnnotationKind<'decisions', Decision, DecisionRecord> = {
  table: 'decisions',
  parse({ state, note, by }) {
    requireName('the name of the person who sets the state', by);
    requireText('the note', note, MAX_LENGTH.note);
    return { state, note };
  },
  async apply({ db }, mails, { actor }) {
    const series = new Set(mails.flatMap((mail) => mail.series ?? []));
    const pulls = mails.flatMap((mail) => (mail.series === null ? mail.id : []));
    return toStateEvents((await refreshStates(db, series, pulls)).changes, actor);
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
