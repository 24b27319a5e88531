import { sql } from 'kysely';
import { sqlStep } from '../step.ts';

export const addOldLinks = sqlStep(({ int, text, keyOnlyTable }) => [
  sql`create table pipermail_volumes (name ${text} not null, volume ${text} not null, host ${text} not null,
    list ${text} not null, digest ${text} not null, listed ${int} not null, error ${text}, retry_at ${int},
    primary key (name, volume, host)) ${keyOnlyTable}`,
  sql`create table pipermail_numbers (name ${text} not null, volume ${text} not null, number ${int} not null,
    host ${text} not null, message_id ${text} not null, primary key (name, volume, number, host)) ${keyOnlyTable}`,
  sql`create index pipermail_numbers_by_message on pipermail_numbers (message_id)`,
  sql`create table id_hashes (raw ${int} not null, hash ${int} not null, primary key (raw)) ${keyOnlyTable}`,
  sql`create index id_hashes_by_hash on id_hashes (hash)`,
]);
