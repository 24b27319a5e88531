// Format 2 gave decisions and checks more columns, and left them null in the rows that format 1 had stored.
import { sql } from 'kysely';
import { sqlStep } from '../step.ts';

/** What one person set at one time was one action. */
export const numberActions = sqlStep(() => [
  sql`create index actions_by_time on actions (actor, created)`,
  ...[sql.table('checks'), sql.table('decisions')].flatMap((table) => [
    sql`insert into actions (actor, created)
      select actor, created from ${table} where action is null group by actor, created order by min(id)`,
    sql`update ${table} set action = (
      select max(id) from actions where actor = ${table}.actor and created = ${table}.created) where action is null`,
  ]),
  sql`drop index actions_by_time`,
]);

const firstCommitted = (landed: 0 | 1) =>
  sql`(select min(committed) from matches join commits on commits.id = commit_id
    where message = mail.id and landed = ${sql.lit(landed)})`;
const replaced = sql`(select min(received) from messages
  where mail.replaced = 1 and series = mail.series and position = mail.position and replaced = 0)`;
const revised = sql`(select min(received) from revisions join messages on messages.id = later
  where earlier = mail.series
    and (patches is null or replace(replace(patches, '[', ','), ']', ',') like '%,' || mail.id || ',%'))`;

/** A decision overrode the landing or the revision that came before it. */
export const noteOverriddenStates = sqlStep(() => [
  sql`update decisions set overrides = coalesce((
      select case
        when ${firstCommitted(1)} <= decisions.created then 'accepted'
        when coalesce(${replaced}, ${revised}, ${firstCommitted(0)}) <= decisions.created then 'superseded' end
      from messages as mail where mail.message_id = decisions.message_id), 'new')
    where overrides is null`,
]);
