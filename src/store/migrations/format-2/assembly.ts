import { sql } from 'kysely';
import { sqlStep } from '../step.ts';

export const addAssemblyTables = sqlStep(({ int, text, keyOnlyTable }) => [
  sql`create table aliases (repository ${int} not null, address ${text} not null, same_as ${text} not null,
    primary key (repository, address, same_as)) ${keyOnlyTable}`,
  sql`create table unassembled (message ${int} primary key)`,
  sql`create table shown_copies (message_id ${text} primary key, raw ${int} not null)`,
  // Until its mail is read again, a trailer with another address than its sender's is not trusted.
  sql`alter table reviews add column sender_match ${text} not null default 'none'`,
  sql`update reviews set sender_match = 'address' where from_sender = 1`,
  // The next sync then reads the repository's .mailmap, though it has no new commit.
  sql`update repositories set object_stamp = null`,
  sql`create index facts_by_extractor on facts (extractor, id)`,
]);
