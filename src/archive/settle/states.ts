import { group } from 'd3-array';
import type { State } from '../../query/tree.ts';
import { loadRows } from '../../store/index/messages.ts';
import type { Database, MessageRow } from '../../store/schema.ts';
import { saveState } from '../../store/tracking/states.ts';
import { refreshTurns, type TurnChange } from './turns.ts';
import { loadPatchFacts } from './patch-facts.ts';
import { decideState, representative, type PatchFacts, type Verdict } from './state-rules.ts';
import { isCurrentPatch } from './current-patch.ts';

export interface StateChange {
  id: number;
  previous: State | null;
  state: State;
}

export interface StateChanges {
  changes: (StateChange | TurnChange)[];
  /** The series whose last patch now has a later revision, each with a series that revises it. */
  superseded: { series: number; by: number; firstPatch: string }[];
}

type Judged = PatchFacts & Verdict;

/** Gives each mail of one series its state. A cover follows its patches, if it has any. */
function judge(members: PatchFacts[]): Judged[] {
  const judged = members
    .sort((a, b) => (a.row.position ?? 0) - (b.row.position ?? 0))
    .map((facts) => ({ ...facts, ...decideState(facts) }));
  const patch = representative(judged.filter(isCurrentPatch));
  return judged.map((mail) => {
    if (mail.row.kind !== 'cover' || !patch) return mail;
    const reason = patch.reason && 'patches';
    return { ...mail, state: patch.state, reason, source: reason && patch.row.message_id };
  });
}

async function saveStates(db: Database, mails: Judged[]): Promise<StateChange[]> {
  const differing = mails.filter(
    ({ row, state, reason, source }) =>
      row.state !== state || row.state_reason !== reason || row.state_source !== source,
  );
  for (const same of group(
    differing,
    ({ state, reason, source }) => `${state} ${reason} ${source}`,
  ).values()) {
    const { state, reason, source } = same[0] as Judged;
    await saveState(
      db,
      same.map(({ row }) => row.id),
      { state, state_reason: reason, state_source: source },
    );
  }
  return differing.flatMap(({ row, state }) =>
    row.state === state ? [] : { id: row.id, previous: row.state, state },
  );
}

function newlySuperseded(series: number, members: Judged[]): StateChanges['superseded'] {
  const patches = members.filter(isCurrentPatch).sort((a, b) => a.row.id - b.row.id);
  const [first] = patches;
  // A state that a person set hides whether the series was superseded before. The event log drops repeats.
  const mayBeNew = patches.some(({ row, decision }) => decision?.state || row.state !== 'superseded');
  return first?.revision && mayBeNew && patches.every(({ revision }) => revision)
    ? [{ series, by: first.revision.series, firstPatch: first.row.message_id }]
    : [];
}

/** Recomputes the states and the turn of these series, and the states of these pull requests. Returns the changes. */
export async function refreshStates(
  db: Database,
  series: Set<number>,
  pulls: number[] = [],
): Promise<StateChanges> {
  const rows = [...(await loadRows(db, 'series', series)), ...(await loadRows(db, 'id', pulls))];
  const bySeries = group(await loadPatchFacts(db, rows), ({ row }) => row.series);
  const judged = new Map([...bySeries].map(([id, members]) => [id, judge(members)]));
  const stateChanges = await saveStates(db, [...judged.values()].flat());
  const ofSeries = new Map([...series].map((id) => [id, judged.get(id) ?? []]));
  return {
    changes: [...stateChanges, ...(await refreshTurns(db, ofSeries))],
    superseded: [...ofSeries].flatMap(([id, members]) => newlySuperseded(id, members)),
  };
}

/** Does the same for the series and pull requests that these mails are part of. */
export function refreshStatesOf(db: Database, mails: MessageRow[]): Promise<StateChanges> {
  const pulls = mails.flatMap(({ id, kind }) => (kind === 'pull' ? id : []));
  return refreshStates(db, new Set(mails.flatMap(({ series }) => series ?? [])), pulls);
}
