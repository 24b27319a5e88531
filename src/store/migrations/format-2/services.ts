import { sql } from 'kysely';
import { sqlStep } from '../step.ts';

export const addServiceColumns = sqlStep(({ int, text }) => [
  sql`alter table set_aside add column notify ${int} not null default 0`,
  sql`alter table mailboxes add column is_followed ${int} not null default 1`,
  sql`alter table mailboxes add column cannot_store ${int} not null default 0`,
  sql`alter table mailboxes add column unsent ${text} not null default '[]'`,
  sql`alter table events add column is_expired ${int} not null default 0`,
  sql`alter table webhooks add column overloads ${int} not null default 0`,
  sql`alter table webhooks add column lease_holder ${text}`,
  sql`alter table webhooks add column leased_until ${int} not null default 0`,
  sql`create index outbox_by_event on outbox (event)`,
  // Mail that is pending already has waited since now at the latest.
  sql`insert into meta (key, value)
    select 'backlog-moved-at', ${sql.lit(String(Date.now()))} from pending limit 1`,
]);
