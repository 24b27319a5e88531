import { sql } from 'kysely';
import { sqlStep } from '../step.ts';

export const addQueueTables = sqlStep(({ int, text }) => [
  sql`alter table messages add column about ${int}`,
  sql`alter table messages add column intent ${text} not null default 'remark'`,
  sql`alter table messages add column is_notice ${int} not null default 0`,
  sql`alter table messages add column state_reason ${text}`,
  sql`alter table messages add column state_source ${text}`,
  sql`create index messages_by_about on messages (about) where about is not null`,
  sql`alter table decisions add column overrides ${text}`,
  sql`alter table reviews add column has_unclear_scope ${int} not null default 0`,
  sql`create table series_status (series ${int} primary key, state ${text} not null, last_activity ${int} not null,
    waiting_on ${text}, waiting_since ${int}, waiting_reason ${text}, waiting_source ${text})`,
  sql`create index series_status_by_turn on series_status (waiting_on, waiting_since) where waiting_on is not null`,
  // These rows keep open series in the queue until their mail has been read again.
  sql`insert into series_status (series, state, last_activity)
    select id, coalesce(state, 'new'), date from messages where series = id`,
  sql`update series_status set waiting_on = 'review', waiting_since = last_activity,
      waiting_reason = 'its replies have not been read since the upgrade',
      waiting_source = (select message_id from messages where id = series_status.series)
    where series in (select series from messages
      where kind = 'patch' and replaced = 0 and state in ('new', 'under-review', 'changes-requested'))`,
]);
