import { groupBy } from '../../common/group-by.ts';
import { insertRows } from '../../store/chunks.ts';
import type { Store } from '../../store/dialect/dialect.ts';
import { loadMatches, updateMatch, type StoredMatch } from '../../store/landing/matches.ts';
import { loadRows } from '../../store/index/messages.ts';
import { bit, type Database, type MatchRow } from '../../store/schema.ts';
import { announce, stateHappenings, type Happening } from '../events/event-log.ts';
import { refreshStates } from '../tracking/compute-states.ts';

/** Of two that are as close, the later: a patch is sent again because the first was not taken. */
function closer(a: StoredMatch, b: StoredMatch): StoredMatch {
  return (a.closeness - b.closeness || a.date - b.date || (a.message_id > b.message_id ? 1 : -1)) > 0 ? a : b;
}

/** Stores matches in place of some that were deleted, chooses the patch that each commit was made from, and updates states. */
export async function settleMatches(
  db: Database,
  store: Store,
  { added = [], deleted = [] }: { added?: MatchRow[]; deleted?: MatchRow[] },
  notify: boolean,
): Promise<void> {
  await insertRows(db, 'matches', added);
  const moved = [...added, ...deleted];
  const rivals = await loadMatches(
    db,
    'commit_id',
    moved.map(({ commit_id }) => commit_id),
  );
  const landings: StoredMatch[] = [];
  for (const matches of groupBy(rivals, ({ commit_id }) => commit_id).values()) {
    const closest = matches.reduce(closer);
    if (!closest.landed) landings.push(closest);
    for (const match of matches)
      if (match.landed !== bit(match === closest))
        await updateMatch(db, match, { landed: bit(match === closest) });
  }

  const mails = await loadRows(
    db,
    'id',
    [...moved, ...rivals].map(({ message }) => message),
  );
  const { changes } = await refreshStates(db, new Set(mails.flatMap(({ series }) => series ?? [])));
  if (!notify) return;
  await announce(db, store, [
    ...landings.map(({ message, message_id, hash, evidence }): Happening => ({
      type: 'patch.landed',
      about: message,
      once: `${hash} ${message_id}`,
      details: { commit: hash, evidence },
    })),
    ...stateHappenings(changes, null),
  ]);
}
