import { OPEN_STATES } from '../../query/tree.ts';
import type { Database } from '../schema.ts';

/** The open patches of a list, each with the key of its title and with its author. */
export function loadOpenPatches(db: Database, list: string) {
  return db
    .selectFrom('messages')
    .innerJoin('message_lists', 'message_lists.message', 'messages.id')
    .innerJoin('credits', 'credits.message', 'messages.id')
    .select(['series', 'date', 'report_key', 'name', 'email'])
    .where('list', '=', list)
    .where('kind', '=', 'patch')
    .where('state', 'in', OPEN_STATES)
    .where('role', '=', 'Author')
    .execute();
}
