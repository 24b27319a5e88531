import { sql } from 'kysely';
import { sqlStep } from '../step.ts';

export const addLeases = sqlStep(({ int, text }) => [
  sql`create table leases (name ${text} primary key, holder ${text} not null, expires ${int} not null)`,
  ...['webhooks', 'follows'].flatMap((table) => [
    sql`alter table ${sql.table(table)} drop column lease_holder`,
    sql`alter table ${sql.table(table)} drop column leased_until`,
  ]),
]);
