import { group } from 'd3-array';
import { loadRows } from '../../store/index/messages.ts';
import type { Database } from '../../store/schema.ts';
import { updateStates } from '../../store/tracking/states.ts';
import type { Change } from './changes.ts';
import { isCover, isCurrentPatch } from './current-patch.ts';
import { loadPatchFacts } from './patch-facts.ts';
import { decideState, representative, type PatchFacts, type Verdict } from './state-rules.ts';

export type Member = PatchFacts & Verdict;

/** Gives each mail of one series its state. A cover follows its patches, if it has any. */
function judge(members: PatchFacts[]): Member[] {
  const judged = members
    .sort((a, b) => (a.row.position ?? 0) - (b.row.position ?? 0))
    .map((facts) => Object.assign({}, facts, decideState(facts)));
  const patch = representative(judged.filter(isCurrentPatch));
  return judged.map((mail) => {
    if (!isCover(mail.row) || !patch) return mail;
    const reason = patch.reason && 'patches';
    return { ...mail, state: patch.state, reason, source: reason && patch.row.message_id };
  });
}

export async function saveStates(db: Database, mails: Member[]): Promise<Change<'state'>[]> {
  const differing = mails.filter(
    ({ row, state, reason, source }) =>
      row.state !== state || row.state_reason !== reason || row.state_source !== source,
  );
  await updateStates(
    db,
    differing.map(({ row: { id }, state, reason, source }) => ({
      id,
      state,
      state_reason: reason,
      state_source: source,
    })),
  );
  return differing.flatMap(({ row, state }) =>
    row.state === state ? [] : { type: 'state', row, previous: row.state, state },
  );
}

function newlySuperseded(series: number, members: Member[]): Change[] {
  const patches = members.filter(isCurrentPatch).sort((a, b) => a.row.id - b.row.id);
  const [first] = patches;
  // A state that a person set hides whether the series was superseded before. The event log drops repeats.
  const mayBeNew = patches.some(({ row, decision }) => decision?.state || row.state !== 'superseded');
  return first?.revision && mayBeNew && patches.every(({ revision }) => revision)
    ? [{ type: 'superseded', series, by: first.revision.series, patch: first.row.message_id }]
    : [];
}

export function findSuperseded(series: Map<number, Member[]>): Change[] {
  return [...series].flatMap(([id, members]) => newlySuperseded(id, members));
}

/** Loads the mails of these series, and these pull requests, and gives each the state that it should have. */
export async function judgeSeries(db: Database, series: Set<number>, pulls: number[]) {
  // A pull request that was read again may now be in a series, and must not come twice.
  const outside = (await loadRows(db, 'id', pulls)).filter((row) => row.series === null);
  const rows = [...(await loadRows(db, 'series', series)), ...outside];
  const bySeries = group(await loadPatchFacts(db, rows), ({ row }) => row.series);
  const judged = new Map([...bySeries].map(([id, members]) => [id, judge(members)]));
  return {
    series: new Map([...series].map((id) => [id, judged.get(id) ?? []])),
    mails: [...judged.values()].flat(),
  };
}
