import type { State } from '../../query/tree.ts';
import { inChunks } from '../chunks.ts';
import type { Database } from '../schema.ts';

/** Loads mails with the state that a person last set. `landed` is 0 if the commit went to a closer patch. */
export function loadStateInputs(db: Database, column: 'id' | 'series', values: Iterable<number>) {
  return inChunks(values, (chunk) =>
    db
      .selectFrom('messages')
      .select(['id', 'message_id', 'kind', 'series', 'replaced', 'state'])
      .select((eb) =>
        eb
          .selectFrom('decisions')
          .select('decisions.state')
          .whereRef('decisions.message_id', '=', 'messages.message_id')
          .orderBy('decisions.id', 'desc')
          .limit(1)
          .as('decided'),
      )
      .select((eb) =>
        eb
          .selectFrom('matches')
          .select((inner) => inner.fn.max('landed').as('landed'))
          .whereRef('matches.message', '=', 'messages.id')
          .as('landed'),
      )
      .where(column, 'in', chunk),
  );
}

export async function saveState(db: Database, ids: number[], state: State): Promise<void> {
  await inChunks(ids, (chunk) => db.updateTable('messages').set({ state }).where('id', 'in', chunk));
}
