import { sql } from 'kysely';
import { sqlStep, type MigrationStep } from '../step.ts';
import { OWN_IDS_AFTER } from './own-ids.ts';

const createTables = sqlStep(({ int, text, serialKey, keyOnlyTable }) => [
  sql`create table bundles (id ${serialKey}, list ${text} not null, owner ${text} not null, name ${text} not null,
    is_public ${int} not null, created ${int} not null, unique (owner, name))`,
  sql`create table bundle_patches (bundle ${int} not null, position ${int} not null, message_id ${text} not null,
    primary key (bundle, message_id)) ${keyOnlyTable}`,
  sql`create index bundle_patches_by_message on bundle_patches (message_id)`,
]);

export const addBundleTables: MigrationStep = async (db, store) => {
  await createTables(db, store);
  await store.continueSerial(db, 'bundles', OWN_IDS_AFTER);
};
