import { sql } from 'kysely';
import { sqlStep } from '../step.ts';

export const addMaintainers = sqlStep(({ int, text }) => [
  sql`create table maintainers (repository ${int} not null, section ${int} not null, title ${text} not null,
    role ${text} not null, name ${text}, address ${text} not null)`,
  sql`create index maintainers_by_section on maintainers (repository, section)`,
  sql`create index maintainers_by_address on maintainers (address)`,
  sql`create table maintained_paths (repository ${int} not null, section ${int} not null, excludes ${int} not null,
    folder ${text} not null, prefix ${text} not null, rest ${text} not null, slashes ${int},
    specificity ${int} not null)`,
  sql`create index maintained_paths_by_section on maintained_paths (repository, section, excludes)`,
  sql`create index maintained_paths_by_folder on maintained_paths (folder, repository)`,
  // The next sync then reads the file, even if the branch has not moved.
  sql`update repositories set object_stamp = null`,
]);
