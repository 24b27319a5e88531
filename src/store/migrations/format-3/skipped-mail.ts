import { sql } from 'kysely';
import { sqlStep } from '../step.ts';

export const addSkippedMail = sqlStep(({ int, text, serialKey }) => [
  sql`create table skipped_mails (id ${serialKey}, source ${text} not null, origin ${text} not null,
    reason ${text} not null, message_id ${text}, list_id ${text}, subject ${text}, created ${int} not null)`,
]);
