import { sql } from 'kysely';
import { sqlStep } from '../step.ts';

/** Series get their projects as their mail is read again. */
export const addProjects = sqlStep(({ int, text, serialKey, keyOnlyTable }) => [
  sql`alter table repositories add column project ${text}`,
  sql`create table projects (list ${text} not null, name ${text} not null, prefixes ${text} not null,
    paths ${text} not null, primary key (list, name))`,
  sql`create table moves (id ${serialKey}, message_id ${text} not null, project ${text}, actor ${text} not null,
    created ${int} not null, action ${int} not null, undone_by ${int})`,
  sql`create index moves_by_message on moves (message_id)`,
  sql`create index moves_by_action on moves (action)`,
  sql`create table series_projects (series ${int} not null, list ${text} not null, signs ${text} not null,
    project ${text}, strays ${text} not null, primary key (series, list)) ${keyOnlyTable}`,
  sql`create index series_projects_by_signs on series_projects (list, signs, project, strays)`,
  sql`create index series_projects_by_project on series_projects (list, project)`,
  sql`create table patch_homes (message ${int} not null, repository ${int} not null,
    primary key (message, repository)) ${keyOnlyTable}`,
  sql`create table branch_files (repository ${int} not null, name ${int} not null, path ${text} not null)`,
  sql`create index branch_files_by_name on branch_files (name)`,
  sql`create index branch_files_by_repository on branch_files (repository)`,
  // The next sync then reads the other branches.
  sql`update repositories set object_stamp = null`,
]);
