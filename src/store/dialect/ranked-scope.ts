import { sql, type RawBuilder } from 'kysely';
import type { RankedScope } from './dialect.ts';

/** The further condition that the mail with this id is on the scope's list, if it has one. */
export function onRankedList(id: RawBuilder<unknown>, { list }: RankedScope): RawBuilder<unknown> {
  return list === undefined
    ? sql``
    : sql`and exists (select 1 from message_lists where message_lists.message = ${id} and list = ${list})`;
}
