import { sql } from 'kysely';
import { sqlStep, type MigrationStep } from '../step.ts';
import { OWN_IDS_AFTER } from './own-ids.ts';

const createTables = sqlStep(({ int, text, serialKey, keyOnlyTable }) => [
  sql`create table patchwork_events (id ${serialKey}, category ${text} not null, list ${text} not null,
    message_id ${text} not null, comment ${text}, check_id ${int}, previous ${text}, "current" ${text}, actor ${text},
    logged ${int} not null, is_expired ${int} not null default 0)`,
  sql`create index patchwork_events_by_time on patchwork_events (is_expired, logged)`,
  sql`create index patchwork_events_by_category on patchwork_events (category, is_expired, logged)`,
  sql`create index patchwork_events_by_message on patchwork_events (message_id)`,
  sql`create index patchwork_events_by_comment on patchwork_events (comment) where comment is not null`,
  sql`create table patchwork_news (message_id ${text} not null, list ${text} not null,
    primary key (message_id, list)) ${keyOnlyTable}`,
]);

export const addPatchworkEventTables: MigrationStep = async (db, store) => {
  await createTables(db, store);
  // A poller that remembers the last id from a Patchwork then takes all of ours as newer.
  await store.continueSerial(db, 'patchwork_events', OWN_IDS_AFTER);
};
