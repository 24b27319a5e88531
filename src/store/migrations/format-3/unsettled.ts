import { sql } from 'kysely';
import { sqlStep } from '../step.ts';

export const addUnsettled = sqlStep(({ int, text, keyOnlyTable }) => [
  sql`create table unsettled (id ${int} not null, mark ${text} not null, primary key (id, mark)) ${keyOnlyTable}`,
]);
