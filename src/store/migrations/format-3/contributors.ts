import { sql } from 'kysely';
import { sqlStep } from '../step.ts';

export const addContributors = sqlStep(({ int, text, serialKey }) => [
  // SQLite cannot drop a "not null".
  sql`create table former_sessions as select * from sessions`,
  sql`drop table sessions`,
  sql`create table sessions (sha256 ${text} primary key, token ${int}, address ${text}, expires ${int} not null)`,
  sql`insert into sessions (sha256, token, expires) select sha256, token, expires from former_sessions`,
  sql`drop table former_sessions`,
  sql`alter table raw_mails add column is_imported ${int} not null default 0`,
  sql`alter table tokens add column is_invited ${int} not null default 0`,
  sql`alter table webhooks add column owner ${text}`,
  sql`alter table webhooks add column series ${text}`,
  sql`create index webhooks_by_owner on webhooks (owner) where owner is not null`,
  sql`create table mailed_links (id ${serialKey}, purpose ${text} not null, address ${text} not null,
    subject ${text} not null, session ${text}, client ${text}, created ${int} not null, due ${int}, sent ${int},
    sha256 ${text}, stop_key ${text} not null, stopped ${int})`,
  sql`create index mailed_links_by_address on mailed_links (address)`,
  sql`create index mailed_links_by_created on mailed_links (created)`,
  sql`create index mailed_links_by_due on mailed_links (due) where due is not null`,
  sql`create index mailed_links_by_sha256 on mailed_links (sha256) where sha256 is not null`,
  sql`create table unread_replies (message_id ${text} primary key, due ${int} not null)`,
  sql`create table mail_commands (id ${serialKey}, message_id ${text} not null, sender ${text} not null,
    target ${text}, verb ${text} not null, argument ${text} not null, status ${text} not null, reason ${text},
    action ${int}, created ${int} not null)`,
  sql`create index mail_commands_by_message on mail_commands (message_id)`,
]);
