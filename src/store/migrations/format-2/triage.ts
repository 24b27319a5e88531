import { sql } from 'kysely';
import { sqlStep } from '../step.ts';

export const addTriageTables = sqlStep(({ int, text, serialKey }) => [
  sql`alter table tokens add column email ${text}`,
  sql`alter table tokens add column lists ${text}`,
  sql`create table sessions (sha256 ${text} primary key, token ${int} not null, expires ${int} not null)`,

  sql`create table actions (id ${serialKey}, actor ${text} not null, created ${int} not null)`,
  sql`create index actions_by_actor on actions (actor, id)`,
  sql`create table delegations (id ${serialKey}, message_id ${text} not null, delegate ${text}, is_auto ${int} not null,
    is_for_series ${int} not null, note ${text}, actor ${text} not null, created ${int} not null)`,
  sql`create index delegations_by_message on delegations (message_id)`,
  ...['decisions', 'checks', 'corrections', 'delegations'].flatMap((name) => [
    sql`alter table ${sql.table(name)} add column action ${int}`,
    sql`alter table ${sql.table(name)} add column undone_by ${int}`,
    sql`create index ${sql.id(`${name}_by_action`)} on ${sql.table(name)} (action)`,
  ]),

  sql`create table delegation_rules (id ${serialKey}, list ${text} not null, path ${text} not null,
    delegate ${text} not null, actor ${text} not null, created ${int} not null, unique (list, path))`,
  sql`create table delegates (message_id ${text} primary key, delegate ${text}, reason ${text} not null,
    source ${text} not null)`,
  sql`create index delegates_by_source on delegates (source)`,
]);
