import { sql } from 'kysely';
import { sqlStep } from '../step.ts';

export const addMigrationTables = sqlStep(({ int, text, keyOnlyTable }) => [
  sql`alter table copies add column cores ${text}`,
  sql`alter table copies add column is_from_patchwork ${int} not null default 0`,
  sql`create table patchwork_migrated (field ${text} primary key, value ${text} not null) ${keyOnlyTable}`,
]);
