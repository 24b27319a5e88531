import { sql } from 'kysely';
import { sqlStep } from '../step.ts';

export const addAuthenticity = sqlStep(({ int, text, serialKey, keyOnlyTable }) => [
  sql`alter table messages add column authenticity ${text}`,
  sql`create index messages_by_authenticity on messages (authenticity) where authenticity is not null`,
  sql`create table verifications (raw ${int} not null, method ${text} not null, sender ${text} not null,
    result ${text} not null, standing ${text} not null, key ${text}, message_id ${text} not null,
    covers_parent ${int} not null, arrived ${int} not null, primary key (raw, method)) ${keyOnlyTable}`,
  sql`create index verifications_by_sender on verifications (sender, method, raw) where standing <> 'suspect'`,
  sql`create index verifications_by_key on verifications (key) where key is not null`,
  sql`create table due_verifications (raw ${int} primary key, tries ${int} not null, due ${int} not null)`,
  sql`create table sender_confirmations (id ${serialKey}, message_id ${text} not null, sender ${text} not null,
    is_confirmed ${int} not null, note ${text}, actor ${text} not null, created ${int} not null,
    action ${int} not null, undone_by ${int})`,
  sql`create index sender_confirmations_by_message on sender_confirmations (message_id)`,
  sql`create index sender_confirmations_by_action on sender_confirmations (action)`,
]);
