import type { Generated } from 'kysely';
import type { Placement } from '../../assemble/projects.ts';
import type { ActionColumns } from '../durable-schema.ts';

export interface SeriesProjectRow extends Placement {
  series: number;
  list: string;
  /** The series' `Signs` as JSON. */
  signs: string;
}

export interface ProjectTables {
  /** The projects that an operator declared. Their prefixes and paths are JSON lists. */
  projects: { list: string; name: string; prefixes: string; paths: string };
  /** With a null project, the rules decide again. */
  moves: ActionColumns & {
    id: Generated<number>;
    message_id: string;
    project: string | null;
    actor: string;
    created: number;
  };
  series_projects: SeriesProjectRow;
  /** The linked repositories that have most of the files that each patch needs. */
  patch_homes: { message: number; repository: number };
  /** The paths that only a repository's other branches have. `name` is the lookup key of the path's last part. */
  branch_files: { repository: number; name: number; path: string };
}
