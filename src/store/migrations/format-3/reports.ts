import { sql } from 'kysely';
import { sqlStep } from '../step.ts';

/** The keys are filled in as the mail is read again. */
export const addReports = sqlStep(({ int, text, keyOnlyTable }) => [
  sql`alter table messages add column report_key ${int}`,
  sql`create index messages_by_report_key on messages (report_key) where report_key is not null`,
  sql`create table report_keys (key ${int} not null, message ${int} not null, primary key (key, message)) ${keyOnlyTable}`,
  sql`create index report_keys_by_message on report_keys (message)`,
  sql`create table reporters (list ${text} not null, address ${text} not null, actor ${text} not null,
    created ${int} not null, primary key (list, address))`,
]);
