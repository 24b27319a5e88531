import { sql } from 'kysely';
import type { Placement } from '../../assemble/projects.ts';
import { inChunks, insertRows } from '../chunks.ts';
import type { Database } from '../schema.ts';
import type { SeriesProjectRow } from './schema.ts';

export interface DeclaredProject {
  list: string;
  name: string;
  prefixes: string[];
  paths: string[];
}

export async function loadDeclaredProjects(db: Database): Promise<DeclaredProject[]> {
  const rows = await db.selectFrom('projects').selectAll().orderBy('list').orderBy('name').execute();
  const parse = (json: string) => JSON.parse(json) as string[];
  return rows.map((row) => ({ ...row, prefixes: parse(row.prefixes), paths: parse(row.paths) }));
}

export async function deleteDeclaredProject(db: Database, list: string, name: string): Promise<void> {
  await db.deleteFrom('projects').where('list', '=', list).where('name', '=', name).execute();
}

export async function saveDeclaredProject(db: Database, { list, name, prefixes, paths }: DeclaredProject) {
  await deleteDeclaredProject(db, list, name);
  await insertRows(db, 'projects', [
    { list, name, prefixes: JSON.stringify(prefixes), paths: JSON.stringify(paths) },
  ]);
}

export function loadSeriesProjects(db: Database, series: Iterable<number>): Promise<SeriesProjectRow[]> {
  return inChunks(series, (chunk) =>
    db.selectFrom('series_projects').selectAll().where('series', 'in', chunk).orderBy('list'),
  );
}

export async function deleteSeriesProjects(db: Database, series: number[]): Promise<void> {
  await inChunks(series, (chunk) => db.deleteFrom('series_projects').where('series', 'in', chunk));
}

/** Counts a list's series by their signs. Those with the same signs have the same place. */
export function countBySigns(db: Database, list: string) {
  return db
    .selectFrom('series_projects')
    .select((eb) => ['signs', 'project', 'strays', eb.fn.countAll<number>().as('count')])
    .where('list', '=', list)
    .groupBy(['signs', 'project', 'strays'])
    .execute();
}

/** Places the series with these signs, and returns them. */
export async function updatePlacement(db: Database, list: string, signs: string, placement: Placement) {
  const updating = db
    .updateTable('series_projects')
    .set(placement)
    .where('list', '=', list)
    .where('signs', '=', signs);
  return (await updating.returning('series').execute()).map(({ series }) => series);
}

/** Counts the series of each project. A null project is that of strays, and of a list without projects. */
export function countByProject(db: Database, list: string | undefined) {
  return db
    .selectFrom('series_projects')
    .leftJoin('series_status', 'series_status.series', 'series_projects.series')
    .select((eb) => [
      'list',
      'project',
      eb.fn.countAll<number>().as('series'),
      eb.fn.count<number>('waiting_on').as('open'),
    ])
    .$if(list !== undefined, (rows) => rows.where('list', '=', list ?? ''))
    .groupBy(['list', 'project'])
    .execute();
}

/** The names of the projects that have a series. It steps along the index, since DISTINCT would read all of it. */
export async function loadNamesInUse(db: Database, list: string): Promise<string[]> {
  const next = (after: unknown) =>
    sql`(select min(project) from series_projects where list = ${list} and project > ${after})`;
  const { rows } = await sql<{ name: string | null }>`with recursive names(name) as (select ${next('')}
    union all select ${next(sql`name`)} from names where name is not null) select name from names`.execute(
    db,
  );
  return rows.flatMap(({ name }) => name ?? []);
}

/** The patches of these series that a repository has the files of, and with repository 0 those that none has. */
export function loadHomes(db: Database, series: Iterable<number>) {
  return inChunks(series, (chunk) => {
    const members = db.selectFrom('messages').where('series', 'in', chunk).where('replaced', '=', 0);
    return members
      .innerJoin('patch_homes', 'message', 'messages.id')
      .select(['series', 'message', 'repository'])
      .unionAll(
        members
          .innerJoin('foreign_patches', 'message', 'messages.id')
          .select(['series', 'message', sql<number>`0`.as('repository')]),
      );
  });
}

/** The moves that hold for these series, oldest first. */
export async function loadMoves(db: Database, series: Iterable<number>) {
  const rows = await inChunks(series, (chunk) =>
    db
      .selectFrom('moves')
      .innerJoin('messages', 'messages.message_id', 'moves.message_id')
      .select(['moves.id', 'series', 'project'])
      .where('series', 'in', chunk)
      .where('undone_by', 'is', null),
  );
  return rows.sort((a, b) => a.id - b.id);
}
