import { sort } from 'd3-array';
import { nameRepositories } from '../../assemble/projects.ts';
import { loadRepositories } from '../../store/landing/repositories.ts';
import {
  countByProject,
  countBySigns,
  loadDeclaredProjects,
  loadNamesInUse,
  loadSeriesProjects,
} from '../../store/projects/projects.ts';
import type { Database } from '../../store/schema.ts';
import { setupOf, toCounted } from '../settle/projects.ts';

export interface ProjectRecord {
  list: string;
  name: string;
  /** False if it was worked out from the mail and the repositories. */
  declared: boolean;
  prefixes: string[];
  paths: string[];
  /** The ids of its linked repositories. */
  repositories: number[];
  series: number;
  open: number;
}

/** The projects of one list or of all, the largest of each list first. */
export async function listProjects(db: Database, list?: string): Promise<ProjectRecord[]> {
  const declared = (await loadDeclaredProjects(db)).filter(
    (each) => list === undefined || each.list === list,
  );
  const counts = (await countByProject(db, list)).flatMap(({ project, ...rest }) =>
    project === null ? [] : { name: project, ...rest },
  );
  const repositories = await loadRepositories(db);
  const linked: { id: number; list: string; name: string }[] = [];
  for (const name of new Set([...declared, ...counts].map((each) => each.list))) {
    const counted = (await countBySigns(db, name)).map(({ signs, count }) => toCounted(signs, count));
    for (const [id, project] of nameRepositories(setupOf(name, declared, repositories), counted))
      linked.push({ id, list: name, name: project });
  }
  const all = new Map([...declared, ...counts, ...linked].map((each) => [`${each.list} ${each.name}`, each]));
  const records = [...all.values()].map((project) => {
    const isSame = (other: { list: string; name: string }) =>
      other.list === project.list && other.name === project.name;
    const [own, count] = [declared.find(isSame), counts.find(isSame)];
    return {
      list: project.list,
      name: project.name,
      declared: own !== undefined,
      prefixes: own?.prefixes ?? [],
      paths: own?.paths ?? [],
      repositories: linked.filter(isSame).map(({ id }) => id),
      series: count?.series ?? 0,
      open: count?.open ?? 0,
    };
  });
  return sort(
    records,
    (each) => each.list,
    ({ series }) => -series,
    ({ name }) => name,
  );
}

/** The project of each of these series. One that reached several lists has that of the first that has projects. */
export async function loadProjectsOf(db: Database, series: number[]): Promise<Map<number, string | null>> {
  const rows = (await loadSeriesProjects(db, series)).filter(({ project }) => project !== null);
  return new Map(rows.toReversed().map((row) => [row.series, row.project]));
}

/** The names of the projects of these lists, which costs far less than their records. */
export async function loadProjectNames(db: Database, lists: string[]): Promise<string[]> {
  const names = (await loadDeclaredProjects(db)).flatMap(({ list, name }) =>
    lists.includes(list) ? name : [],
  );
  for (const list of lists) names.push(...(await loadNamesInUse(db, list)));
  return [...new Set(names)].sort();
}
