import { sql, type SqlBool } from 'kysely';

/** Durable rows outlast the withdrawal of their mail, so readers ask whether it is there. Both arguments name columns. */
export function isOnList(messageId: string, list: string) {
  return sql<SqlBool>`exists (select 1 from messages as listed cross join message_lists as listing
    where listed.message_id = ${sql.ref(messageId)} and listing.message = listed.id and listing.list = ${sql.ref(list)})`;
}
