import { group } from 'd3-array';
import { insertRows } from '../../store/chunks.ts';
import { loadRows } from '../../store/index/messages.ts';
import { loadMatches, updateMatch, type StoredMatch } from '../../store/landing/matches.ts';
import { bit, type MatchRow } from '../../store/schema.ts';
import { toStateEvents, type NewEvent } from '../events/event-log.ts';
import { refreshStates } from '../tracking/compute-states.ts';
import type { Transaction } from '../transaction.ts';

/** On a tie the later patch wins, since a patch is sent again when the first was not taken. */
function closer(a: StoredMatch, b: StoredMatch): StoredMatch {
  return (a.closeness - b.closeness || a.date - b.date || (a.message_id > b.message_id ? 1 : -1)) > 0 ? a : b;
}

/** Stores new matches, chooses the patch that each affected commit was made from, and updates states. */
export async function updateLandings(
  tx: Transaction,
  { added = [], deleted = [] }: { added?: MatchRow[]; deleted?: MatchRow[] },
): Promise<void> {
  await insertRows(tx.db, 'matches', added);
  const changed = [...added, ...deleted];
  const rivals = await loadMatches(
    tx.db,
    'commit_id',
    changed.map(({ commit_id }) => commit_id),
  );
  const landings: StoredMatch[] = [];
  for (const matches of group(rivals, ({ commit_id }) => commit_id).values()) {
    const closest = matches.reduce(closer);
    if (!closest.landed) landings.push(closest);
    for (const match of matches)
      if (match.landed !== bit(match === closest))
        await updateMatch(tx.db, match, { landed: bit(match === closest) });
  }

  const mails = await loadRows(
    tx.db,
    'id',
    [...changed, ...rivals].map(({ message }) => message),
  );
  const { changes } = await refreshStates(tx.db, new Set(mails.flatMap(({ series }) => series ?? [])));
  await tx.events.add([
    ...landings.map(({ message, message_id, hash, evidence }): NewEvent => ({
      type: 'patch.landed',
      about: message,
      once: `${hash} ${message_id}`,
      details: { commit: hash, evidence },
    })),
    ...toStateEvents(changes, null),
  ]);
}
