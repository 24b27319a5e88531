import { sql } from 'kysely';
import { sqlStep } from '../step.ts';

export const addModeration = sqlStep(({ int, text, serialKey, keyOnlyTable }) => [
  sql`create table withheld_copies (raw ${int} primary key, status ${text} not null, message_id ${text},
    sender ${text}, subject ${text}, excerpt ${text}, is_news ${int} not null)`,
  sql`create index withheld_copies_by_message_id on withheld_copies (message_id)`,
  sql`create index withheld_copies_by_status on withheld_copies (status, raw)`,
  sql`create table blocks (sender ${text} not null, list ${text} not null, actor ${text} not null,
    created ${int} not null, primary key (sender, list)) ${keyOnlyTable}`,
  sql`create table redactions (id ${serialKey}, text ${text} not null, created ${int} not null)`,
  sql`create table moderations (id ${serialKey}, kind ${text} not null, target ${text}, lists ${text} not null,
    mails ${int} not null, note ${text}, actor ${text} not null, created ${int} not null)`,
  sql`create table moderated_mails (moderation ${int} not null, message_id ${text} not null,
    primary key (moderation, message_id)) ${keyOnlyTable}`,
  sql`create index moderated_mails_by_message_id on moderated_mails (message_id)`,
]);
