import { group } from 'd3-array';
import type { State } from '../../query/tree.ts';
import type { Database } from '../../store/schema.ts';
import { loadLaterRevisions } from '../../store/index/series.ts';
import { loadStateInputs, saveState } from '../../store/tracking/states.ts';

export interface StateChange {
  id: number;
  previous: State | null;
  state: State;
}

export interface StateChanges {
  changes: StateChange[];
  /** The series whose last patch now has a later revision, each with a series that revises it. */
  superseded: { series: number; by: number; firstPatch: string }[];
}

/** Recomputes the state of each mail in these series and of these pull requests, and returns the changes. */
export async function refreshStates(
  db: Database,
  series: Set<number>,
  pulls: number[] = [],
): Promise<StateChanges> {
  const revisions = await loadLaterRevisions(db, series);
  const wholeRevisedBy = new Map<number, number>();
  const patchRevisedBy = new Map<number, number>();
  for (const { earlier, later, patches } of revisions) {
    if (patches === null) wholeRevisedBy.set(earlier, Math.min(later, wholeRevisedBy.get(earlier) ?? later));
    else for (const patch of JSON.parse(patches) as number[]) patchRevisedBy.set(patch, later);
  }

  const members = await loadStateInputs(db, 'series', series);
  const revisedBy = (mail: (typeof members)[number]) =>
    wholeRevisedBy.get(mail.series ?? 0) ?? patchRevisedBy.get(mail.id);
  const patches = group(
    members.filter(({ kind, replaced }) => kind === 'patch' && !replaced),
    (patch) => patch.series ?? 0,
  );
  const computed = (mail: (typeof members)[number]): State => {
    const represented = mail.kind === 'cover' ? patches.get(mail.series ?? 0) : [mail];
    if (represented?.every(({ landed }) => landed === 1)) return 'accepted';
    const lostToAnother = represented?.every(({ landed }) => landed === 0);
    return mail.replaced || revisedBy(mail) || lostToAnother ? 'superseded' : 'new';
  };
  const changes = [...members, ...(await loadStateInputs(db, 'id', pulls))].flatMap((mail): StateChange[] => {
    const state = mail.decided ?? computed(mail);
    return state === mail.state ? [] : [{ id: mail.id, previous: mail.state, state }];
  });
  for (const [state, changed] of group(changes, (change) => change.state))
    await saveState(
      db,
      changed.map(({ id }) => id),
      state,
    );

  const superseded = [...patches].flatMap(([id, ofSeries]) => {
    const first = ofSeries.reduce((a, b) => (b.id < a.id ? b : a));
    const by = revisedBy(first);
    // A state that a person set hides whether the series was superseded before. The event log drops repeats.
    const mayBeNew = ofSeries.some(({ state, decided }) => decided !== null || state !== 'superseded');
    return by && mayBeNew && ofSeries.every(revisedBy)
      ? [{ series: id, by, firstPatch: first.message_id }]
      : [];
  });
  return { changes, superseded };
}
