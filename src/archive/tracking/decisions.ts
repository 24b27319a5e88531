// A decision is a state that a person sets. It outranks the state that the archive computes.
import type { State } from '../../query/tree.ts';
import { loadRows } from '../../store/index/messages.ts';
import type { Database, MessageRow } from '../../store/schema.ts';
import { saveOverridden } from '../../store/tracking/states.ts';
import { toIso } from '../phrases/time.ts';
import { loadPatchFacts } from '../settle/patch-facts.ts';
import { computeState } from '../settle/state-rules.ts';
import { markMails, readAnnotations, type AnnotationKind } from './annotate.ts';
import { MAX_LENGTH, requireText } from './validate.ts';
import { isCover } from '../settle/current-patch.ts';

export interface Decision {
  /** Null lets the archive compute the state again. */
  state: State | null;
  note: string | null;
}

export type DecisionRecord = Decision & { by: string; date: string; isUndone: boolean };

/** A state that is set on a series leaves its landed and superseded patches alone. */
const FINISHED_BY_FACT: MessageRow['state_reason'][] = [
  'landed',
  'reported',
  'another-landed',
  'overtaken',
  'replaced',
  'revised',
];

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

export const DECISION: AnnotationKind<'decisions', Decision, DecisionRecord> = {
  name: 'state',
  table: 'decisions',
  parse({ state, note }) {
    requireText('the note', note, MAX_LENGTH.note);
    return { state, note, overrides: null };
  },
  withinSeries(mails, { state }) {
    const chosen = mails.filter(
      ({ state_reason }) => state === null || !FINISHED_BY_FACT.includes(state_reason),
    );
    // A cover follows its patches, so a state on it alone would be reported and change nothing.
    return chosen.length < mails.length && chosen.every(isCover) ? [] : chosen;
  },
  async apply(action, mails) {
    await noteOverriddenStates(action.db, mails);
    markMails(action, mails);
  },
  revert: markMails,
  describe: ({ state, note }) => ({ text: state ? `set ${state}` : 'left the state to the archive', note }),
  toRecord: ({ state, note, actor, created, undone_by }) => ({
    state,
    note,
    by: actor,
    date: toIso(created),
    isUndone: undone_by !== null,
  }),
};

/** Returns the states that people have set on a mail, oldest first. */
export function readDecisions(db: Database, row: MessageRow): Promise<DecisionRecord[]> {
  return readAnnotations(db, DECISION, row);
}
