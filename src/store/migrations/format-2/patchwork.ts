import { sql, type RawBuilder } from 'kysely';
import { sqlStep } from '../step.ts';
import { OWN_IDS_AFTER } from './own-ids.ts';

/** Numbers what the archive already holds. `things` selects `key`, `list` and the `rank` to number them by. */
const numberAll = (kind: string, things: RawBuilder<unknown>) =>
  sql`insert into patchwork_ids (kind, id, key, list, is_adopted, is_current)
    select ${sql.lit(kind)}, ${sql.lit(OWN_IDS_AFTER)} + row_number() over (order by rank, key, list), key, list, 0, 1
    from (${things}) as things`;

const mailsWhere = (condition: RawBuilder<unknown>) =>
  sql`select message_id as key, list, id as rank from messages join message_lists on message = id where ${condition}`;

export const addPatchworkTables = sqlStep(({ int, text, keyOnlyTable }) => [
  sql`create table patchwork_ids (key ${text} not null, kind ${text} not null, list ${text} not null, id ${int} not null,
    is_adopted ${int} not null, is_current ${int} not null, primary key (key, kind, list, id)) ${keyOnlyTable}`,
  sql`create index patchwork_ids_by_id on patchwork_ids (kind, id, is_current)`,
  sql`create table patchwork_mails (message ${int} primary key, name ${text} not null, title ${text},
    sender_name ${text}, sender_address ${text}, hash ${text}, pull_url ${text})`,
  sql`create index patchwork_mails_by_hash on patchwork_mails (hash) where hash is not null`,
  sql`create table patchwork_marks (message_id ${text} not null, list ${text} not null, archived ${int} not null,
    commit_ref ${text}, pull_url ${text}, relation ${int}, addressed ${int}, primary key (message_id, list))`,
  sql`create index patchwork_marks_by_relation on patchwork_marks (relation) where relation is not null`,
  sql`create table patchwork_profiles (key ${text} not null, kind ${text} not null, json ${text} not null,
    primary key (key, kind))`,
  sql`alter table messages add column is_ignored ${int} not null default 0`,

  numberAll(
    'project',
    sql`select list as key, '' as list, min(message) as rank from message_lists group by list`,
  ),
  numberAll('person', sql`select sender as key, '' as list, min(id) as rank from messages group by sender`),
  numberAll('patch', mailsWhere(sql`state is not null and kind <> 'cover'`)),
  numberAll('cover', mailsWhere(sql`state is not null and kind = 'cover'`)),
  numberAll('comment', mailsWhere(sql`state is null`)),
  numberAll(
    'series',
    sql`select min(message_id) as key, list, coalesce(series, id) as rank
      from messages join message_lists on message = id where state is not null group by coalesce(series, id), list`,
  ),
  numberAll(
    'user',
    sql`select name as key, '' as list, 0 as rank
      from (select name from tokens union select actor from checks union select actor from decisions) as names`,
  ),
]);
