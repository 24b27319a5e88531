// Who maintains which paths, by the MAINTAINERS files of linked repositories.
import { sql, type RawBuilder, type SqlBool } from 'kysely';
import type { MaintainersSection } from '../../git/maintainers.ts';
import { insertRows } from '../chunks.ts';
import { addressesOf } from '../read/addresses.ts';
import { bit, type Database } from '../schema.ts';
import type { MaintainerTables } from './schema.ts';

/** A mail chooses its paths, and testing one against a pattern takes time by its length. */
export const MAX_PATH_LENGTH = 255;
const MAX_DEPTH = 12;

export async function replaceMaintainers(db: Database, repository: number, sections: MaintainersSection[]) {
  for (const table of ['maintainers', 'maintained_paths'] as const)
    await db.deleteFrom(table).where('repository', '=', repository).execute();
  await insertRows(
    db,
    'maintainers',
    sections.flatMap(({ title, people }, section) =>
      people.map((person) => ({ repository, section, title, ...person })),
    ),
  );
  await insertRows(
    db,
    'maintained_paths',
    sections.flatMap(({ patterns }, section) =>
      patterns.map((pattern) => ({ repository, section, ...pattern, excludes: bit(pattern.excludes) })),
    ),
  );
}

/** SQLite's LIKE ignores case, so both databases are made to. */
function matches(pattern: string, path: RawBuilder<unknown>) {
  const column = (name: string) => sql.ref(`${pattern}.${name}`);
  const [prefix, slashes] = [column('prefix'), column('slashes')];
  return sql<SqlBool>`(substr(${path}, 1, length(${prefix})) = ${prefix}
    and (${slashes} is null or ${slashes} = length(${path}) - length(replace(${path}, '/', '')))
    and lower(substr(${path}, length(${prefix}) + 1)) like lower(${column('rest')}) escape '!')`;
}

/** Whether the row `included` of `maintained_paths` gives a path to its section. */
function covers(path: RawBuilder<unknown>) {
  return sql<SqlBool>`included.excludes = 0 and ${matches('included', path)}
    and not exists (select 1 from maintained_paths as excluded where excluded.repository = included.repository
      and excluded.section = included.section and excluded.excludes = 1 and ${matches('excluded', path)})`;
}

function foldersAbove(path: string): string[] {
  const parts = path.split('/').slice(0, -1).slice(0, MAX_DEPTH);
  return ['', ...parts.map((_, at) => `${parts.slice(0, at + 1).join('/')}/`)];
}

export type Maintenance = MaintainerTables['maintainers'] & {
  /** How many of the paths its section covers, the first of them, and how closely its best pattern names one. */
  files: number;
  path: string;
  specificity: number;
};

/** The people of the sections that cover any of up to a few hundred paths, the closest section first. */
export async function loadMaintainersOf(
  db: Database,
  repositories: number[],
  paths: string[],
  maxSections: number,
): Promise<Maintenance[]> {
  const places = paths
    .filter(({ length }) => length <= MAX_PATH_LENGTH)
    .flatMap((path) => foldersAbove(path).map((folder) => sql`(${path}, ${folder})`));
  if (places.length === 0 || repositories.length === 0) return [];
  const { rows } = await sql<Maintenance>`with places (path, folder) as (values ${sql.join(places)})
    select maintainers.*, files, path, specificity from (
      select repository, section, count(distinct path) as files, min(path) as path, max(specificity) as specificity
      from places cross join maintained_paths as included
      where included.folder = places.folder and included.repository + 0 in (${sql.join(repositories)})
        and ${covers(sql`places.path`)}
      group by repository, section order by 5 desc, 3 desc, 1, 2 limit ${maxSections}
    ) as sections join maintainers using (repository, section)
    order by specificity desc, files desc, repository, section, role, address`.execute(db);
  return rows;
}

/** An unpublished repository tells only of those who have posted to its list. */
function selectSectionsOf(address: string) {
  return sql`select maintainers.repository, section, list from maintainers
    join repositories on repositories.id = maintainers.repository
    where address in ${addressesOf(address)} and (coalesce(publish, is_public) = 1 or exists (
      select 1 from messages as own cross join message_lists as listing
      where own.sender in ${addressesOf(address)} and listing.message = own.id and listing.list = repositories.list))`;
}

/** The lists whose repositories name this person. */
export async function loadMaintainedLists(db: Database, address: string): Promise<string[]> {
  const { rows } = await sql<{
    list: string;
  }>`select distinct list from (${selectSectionsOf(address)}) as sections`.execute(db);
  return rows.map(({ list }) => list);
}

/** Whether a row `place` of `series_projects` is for a row of `repositories`. The signs end with the series' home. */
const IS_FOR_REPOSITORY = sql<SqlBool>`place.list = repositories.list and (
  (place.project is null and strays <> 'all') or place.project = repositories.project
  or signs like '%"repository":' || cast(repositories.id as text) || '}')`;

/** The linked repositories that a series is for. A list can carry the patches of other projects too. */
export function loadRepositoriesOf(db: Database, series: number) {
  return db
    .selectFrom(['series_projects as place', 'repositories'])
    .selectAll('repositories')
    .where('place.series', '=', series)
    .where(IS_FOR_REPOSITORY)
    .execute();
}

/** Whether a row of `messages` is a patch to a file that MAINTAINERS gives to this person. */
export function isMaintainedBy(address: string) {
  // The paths that end in a colon stand for top folders.
  return sql<SqlBool>`messages.id in (with sections as materialized (${selectSectionsOf(address)})
    select file.message from repositories cross join series_projects as place cross join messages as patch
      cross join patch_files as file
    where repositories.id in (select repository from sections) and ${IS_FOR_REPOSITORY}
      and patch.series = place.series and file.message = patch.id
      and length(file.path) <= ${sql.lit(MAX_PATH_LENGTH)} and file.path not like '%:'
      and exists (select 1 from sections cross join maintained_paths as included
        where sections.repository = repositories.id and included.repository = sections.repository
          and included.section = sections.section and ${covers(sql`file.path`)}))`;
}
