// The state of a patch, from the facts and from what a person set. docs/queue.md gives the rules in words.
import { OPEN_STATES, type State } from '../../query/tree.ts';
import type { Row } from '../../store/durable-schema.ts';
import type { MessageRow, StateReason } from '../../store/schema.ts';
import { isByAuthor } from '../phrases/actor.ts';

/** A fact that closes a patch: its Message-ID or commit, and when it was received or committed. */
export interface Fact {
  source: string;
  time: number;
}

export interface PatchFacts {
  row: MessageRow;
  decision: Row<'decisions'> | undefined;
  landing: Fact | undefined;
  /** A commit that the patch matches, but that was made from another mail. */
  lostCommit: (Fact & { evidence: string }) | undefined;
  /** The mail in which a trusted sender says that it landed. */
  report: Fact | undefined;
  replacement: Fact | undefined;
  revision: (Fact & { series: number }) | undefined;
  isForeign: boolean;
}

export interface Verdict {
  state: State;
  reason: StateReason | null;
  source: string | null;
  time?: number;
}

/** These take a patch out of the queue, but do not say that it is finished. */
const PARKED_STATES: State[] = ['deferred', 'rfc', 'awaiting-upstream'];

export function isOpen(state: State | null): boolean {
  return state !== null && OPEN_STATES.includes(state);
}

/** The state that the facts alone give. */
export function computeState({
  row,
  landing,
  lostCommit,
  report,
  replacement,
  revision,
  isForeign,
}: PatchFacts): Verdict {
  if (row.is_notice) return { state: 'not-applicable', reason: 'notice', source: row.message_id };
  if (landing) return { state: 'accepted', reason: 'landed', ...landing };
  if (report && !lostCommit) return { state: 'accepted', reason: 'reported', ...report };
  if (replacement) return { state: 'superseded', reason: 'replaced', ...replacement };
  if (revision) return { state: 'superseded', reason: 'revised', ...revision };
  if (lostCommit) {
    const reason = lostCommit.evidence === 'overtaken' ? 'overtaken' : 'another-landed';
    return { state: 'superseded', reason, ...lostCommit };
  }
  if (row.is_ignored) return { state: 'not-applicable', reason: 'ignored', source: row.message_id };
  if (isForeign) return { state: 'not-applicable', reason: 'other-project', source: row.message_id };
  return { state: 'new', reason: null, source: null };
}

function outranks({ state }: Verdict, decision: Row<'decisions'>): boolean {
  if (decision.overrides === state || decision.state === null) return false;
  if (state === 'accepted' && (PARKED_STATES.includes(decision.state) || isByAuthor(decision.actor)))
    return true;
  return (state === 'accepted' || state === 'superseded') && isOpen(decision.state);
}

/** A person's decision holds until a landing or a revision overtakes it. */
export function decideState(facts: PatchFacts): Verdict {
  const [computed, { decision }] = [computeState(facts), facts];
  if (!decision?.state || outranks(computed, decision)) return computed;
  return { state: decision.state, reason: 'decision', source: null, time: decision.created };
}

/** Picks the patch whose state is the series'. The less finished a patch is, the more it says. */
export function representative<Patch extends { state: State | null }>(patches: Patch[]): Patch | undefined {
  return (
    patches.find(({ state }) => isOpen(state)) ??
    patches.find(({ state }) => state !== 'accepted' && state !== 'superseded') ??
    patches.find(({ state }) => state === 'superseded') ??
    patches[0]
  );
}
