import { sql } from 'kysely';
import { sqlStep } from '../step.ts';

export const addLandingTables = sqlStep(({ int, text, serialKey }) => [
  sql`create table corrections (id ${serialKey}, message_id ${text} not null, kind ${text} not null, target ${text},
    note ${text}, actor ${text} not null, created ${int} not null, is_latest ${int} not null)`,
  sql`create index corrections_by_message on corrections (message_id)`,
  sql`create index corrections_by_target on corrections (target)`,

  sql`create table candidates (commit_id ${int} not null, message ${int} not null, relation ${text} not null,
    evidence ${text} not null, similarity ${int} not null, closeness ${int} not null, overlap ${text},
    primary key (commit_id, message))`,
  sql`create index candidates_by_message on candidates (message)`,
  // A patch that landed stays closer than any other until it is matched again.
  sql`insert into candidates (commit_id, message, relation, evidence, similarity, closeness)
    select commit_id, message, 'whole', evidence, similarity, landed * 1000000000000 from matches`,

  // Edits in format 1 lack the commit message and many file names. The next sync works them out again.
  sql`update matches set edits = null`,

  sql`alter table commits add column is_merge ${int} not null default 0`,
  sql`alter table commits add column is_outdated ${int} not null default 1`,
  sql`create index commits_outdated on commits (repository) where is_outdated = 1`,
  sql`update repositories set tip = null, tried_at = 0`,

  sql`create table commit_files (commit_id ${int} not null, name ${int} not null, path ${text} not null)`,
  sql`create index commit_files_by_commit on commit_files (commit_id)`,
  sql`create index commit_files_by_name on commit_files (name)`,
  sql`create table patch_files (message ${int} not null, name ${int} not null, key ${int} not null,
    path ${text} not null, creates ${int} not null, primary key (message, key, creates))`,
  sql`create index patch_files_by_name on patch_files (name)`,
  sql`create index patch_files_by_key on patch_files (key, creates)`,
  sql`create table known_files (repository ${int} primary key, since ${int} not null)`,
  sql`create table foreign_patches (message ${int} primary key)`,
]);
