import { sql } from 'kysely';
import { sqlStep } from '../step.ts';

/** No repository is published until a sync has found its URL to be public. */
export const addSeriesRefs = sqlStep(({ int, text }) => [
  sql`alter table repositories add column publish ${int}`,
  sql`alter table repositories add column is_public ${int} not null default 0`,
  sql`alter table repositories add column commit_url ${text}`,
  ...['head', 'commits', 'trailers', 'remaining', 'repair'].map(
    (column) => sql`alter table bases add column ${sql.raw(column)} ${text}`,
  ),
  sql`create index bases_by_head on bases (head)`,
  sql`create table respaced_patches (message ${int} not null primary key)`,
  // Each result is worked out again, and quietly, since it now says more.
  sql`update bases set due = is_open + 1, is_quiet = 1 where due < 2`,
]);
