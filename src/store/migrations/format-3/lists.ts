import { sql } from 'kysely';
import { sqlStep } from '../step.ts';

export const addLists = sqlStep(({ int, text, keyOnlyTable }) => [
  sql`create table lists (name ${text} primary key, description ${text}, address ${text}, subscribe ${text},
    is_clonable ${int} not null default 0, changes ${int} not null default 0, logged ${int} not null default 0)`,
  sql`create table epochs (list ${text} not null, number ${int} not null, length ${int} not null,
    bytes ${int} not null, date ${int} not null, primary key (list, number)) ${keyOnlyTable}`,
  sql`create table epoch_entries (list ${text} not null, epoch ${int} not null, position ${int} not null,
    raw ${int} not null, file ${text} not null, date ${int} not null, is_current ${int} not null,
    stamp ${int} not null, primary key (list, epoch, position)) ${keyOnlyTable}`,
  sql`create index epoch_entries_by_raw on epoch_entries (raw, list, is_current)`,
  sql`create index messages_pulls on messages (state) where kind = 'pull'`,
]);
