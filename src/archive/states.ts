import type { State } from '../query/tree.ts';
import { groupBy, inChunks } from '../store/chunks.ts';
import type { Database } from '../store/schema.ts';
import { loadMembers, revisionsOf } from '../store/series.ts';

/** Brings the state of each mail in these series into line with what is known of it. */
export async function refreshStates(db: Database, series: Set<number>): Promise<void> {
  const revisions = await revisionsOf(db, series);
  const revisedWhole = new Set(
    revisions.filter(({ patches }) => patches === null).map(({ earlier }) => earlier),
  );
  const revisedPatches = new Set(revisions.flatMap(({ patches }) => JSON.parse(patches ?? '[]') as number[]));

  const changes = (await loadMembers(db, series)).flatMap((member) => {
    const isSuperseded =
      member.replaced || revisedWhole.has(member.series ?? 0) || revisedPatches.has(member.id);
    const state: State = isSuperseded ? 'superseded' : 'new';
    return state === member.state ? [] : [{ id: member.id, state }];
  });
  for (const [state, changed] of groupBy(changes, (change) => change.state)) {
    await inChunks(changed, (chunk) =>
      db
        .updateTable('messages')
        .set({ state })
        .where(
          'id',
          'in',
          chunk.map(({ id }) => id),
        ),
    );
  }
}
