import { sql } from 'kysely';
import { sqlStep } from '../step.ts';

export const addRepositoryKeys = sqlStep(({ int, text, keyOnlyTable }) => [
  sql`create table repository_keys (repository ${int} not null, address ${text} not null, key ${text} not null,
    primary key (repository, address, key)) ${keyOnlyTable}`,
  sql`create index repository_keys_by_address on repository_keys (address)`,
]);
