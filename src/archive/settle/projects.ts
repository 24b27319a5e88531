import { basename } from 'node:path';
import { greatest, group, rollup } from 'd3-array';
import { projectTagOf, topFoldersOf } from '../../assemble/project-tag.ts';
import {
  placeSeries,
  type Counted,
  type ListSetup,
  type Placement,
  type Signs,
} from '../../assemble/projects.ts';
import type { SeriesFingerprint } from '../../assemble/series-fingerprint.ts';
import { isStockFile } from '../../patch/diff/paths.ts';
import { insertRows } from '../../store/chunks.ts';
import { loadLists } from '../../store/index/messages.ts';
import { loadSeries } from '../../store/index/series.ts';
import { loadRepositories, type RepositoryRow } from '../../store/landing/repositories.ts';
import {
  countBySigns,
  loadDeclaredProjects,
  loadHomes,
  loadMoves,
  loadSeriesProjects,
  deleteSeriesProjects,
  updatePlacement,
  type DeclaredProject,
} from '../../store/projects/projects.ts';
import type { Database } from '../../store/schema.ts';
import type { Marks } from './marks.ts';
import { chooseRule } from './path-rules.ts';

/** More folders, or longer names, would only make each series' signs differ from all others'. */
const MAX_FOLDERS = 4;
const MAX_FOLDER_LENGTH = 40;

function folderOf(path: string): string {
  const name = basename(path.replace(/\/*(?:\.git)?\/*$/, '').replace(/^.*:/, ''));
  return name.toLowerCase().replace(/[^a-z\d._+-]+/g, '-') || 'repository';
}

export function setupOf(name: string, declared: DeclaredProject[], repositories: RepositoryRow[]): ListSetup {
  return {
    name,
    declared: declared.flatMap((each) => (each.list === name ? each.name : [])),
    repositories: repositories.flatMap(({ id, list, project, path }) =>
      list === name ? { id, project, folder: folderOf(path) } : [],
    ),
  };
}

export const toCounted = (signs: string, count: number): Counted =>
  Object.assign(JSON.parse(signs) as Signs, { count });

function declaredProjectOf(
  declared: DeclaredProject[],
  { prefixes = [], files }: SeriesFingerprint,
): string | null {
  const tags = [...prefixes, projectTagOf(prefixes)];
  const rules = declared.flatMap(({ name, paths }) => paths.map((path) => ({ path, delegate: name })));
  const byTag = declared.find((project) => project.prefixes.some((prefix) => tags.includes(prefix)));
  return byTag?.name ?? chooseRule(rules, files)?.delegate ?? null;
}

/** The repository that has the files of most of these patches. `repositories` are those of one list. */
function homeOf(homes: { repository: number }[], repositories: RepositoryRow[]): number | null {
  // Several branches of one project have the same files, and the first stands for all.
  const counts = [...repositories.map(({ id }) => id), 0].map((id) => ({
    id,
    patches: homes.filter(({ repository }) => repository === id).length,
  }));
  const best = greatest(counts, ({ patches }) => patches);
  return repositories.length > 0 && best?.patches ? best.id : null;
}

/** Works out the signs of these series on each of their lists. */
async function readSigns(
  db: Database,
  ids: number[],
  declared: DeclaredProject[],
  repositories: RepositoryRow[],
) {
  const lists = group(await loadLists(db, ids), ({ message }) => message);
  const homes = group(repositories.length > 0 ? await loadHomes(db, ids) : [], ({ series }) => series);
  const moves = new Map((await loadMoves(db, ids)).map(({ series, project }) => [series, project]));
  return (await loadSeries(db, ids)).flatMap(({ id, fingerprint: json }) => {
    const fingerprint = JSON.parse(json) as SeriesFingerprint;
    const folders = topFoldersOf(fingerprint.files).filter(
      (name) => name.length <= MAX_FOLDER_LENGTH && !isStockFile(name),
    );
    return (lists.get(id) ?? []).map(({ list }) => {
      const onList = (each: { list: string }) => each.list === list;
      const signs: Signs = {
        declared: moves.get(id) ?? declaredProjectOf(declared.filter(onList), fingerprint),
        tag: projectTagOf(fingerprint.prefixes ?? []),
        folders: folders.slice(0, MAX_FOLDERS),
        repository: homeOf(homes.get(id) ?? [], repositories.filter(onList)),
      };
      return { series: id, list, signs: JSON.stringify(signs) };
    });
  });
}

/** Places a list's stored series together with some that have the `added` signs, and returns the place of each signs. */
async function placeList(db: Database, marks: Marks, list: ListSetup, added: string[]) {
  const stored = await countBySigns(db, list.name);
  const counted = [
    ...rollup(
      [...stored, ...added.map((signs) => ({ signs, count: 1 }))],
      (same) => same.reduce((sum, { count }) => sum + count, 0),
      ({ signs }) => signs,
    ),
  ].sort(([a], [b]) => (a < b ? -1 : 1));
  const placements = placeSeries(
    list,
    counted.map(([signs, count]) => toCounted(signs, count)),
  );
  const placeOf = new Map(counted.map(([signs], at) => [signs, placements[at] as Placement]));
  for (const before of stored) {
    const now = placeOf.get(before.signs) ?? before;
    if (now.project === before.project && now.strays === before.strays) continue;
    const series = await updatePlacement(db, list.name, before.signs, now);
    if (now.strays !== before.strays) marks.addSeries(series);
  }
  return placeOf;
}

/** Gives the marked series their projects, and marks the others whose patches become strays by that, or stop being so. */
export async function settleProjects(db: Database, marks: Marks): Promise<void> {
  if (marks.series.size + marks.lists.size === 0) return;
  const ids = [...marks.series];
  const [declared, repositories] = [await loadDeclaredProjects(db), await loadRepositories(db)];
  const keyOf = ({ series, list, signs }: { series: number; list: string; signs: string }) =>
    `${series} ${list} ${signs}`;
  const [before, now] = [await loadSeriesProjects(db, ids), await readSigns(db, ids, declared, repositories)];
  const [were, are] = [new Set(before.map(keyOf)), new Set(now.map(keyOf))];
  const differing = [
    ...before.filter((row) => !are.has(keyOf(row))),
    ...now.filter((row) => !were.has(keyOf(row))),
  ];
  const changed = new Set(differing.map(({ series }) => series));
  await deleteSeriesProjects(
    db,
    before.flatMap(({ series }) => (changed.has(series) ? series : [])),
  );

  const added = group(
    now.filter(({ series }) => changed.has(series)),
    ({ list }) => list,
  );
  for (const name of new Set([...marks.lists, ...added.keys(), ...differing.map(({ list }) => list)])) {
    const rows = added.get(name) ?? [];
    const placeOf = await placeList(
      db,
      marks,
      setupOf(name, declared, repositories),
      rows.map(({ signs }) => signs),
    );
    await insertRows(
      db,
      'series_projects',
      rows.map((row) => Object.assign(row, placeOf.get(row.signs) as Placement)),
    );
  }
}
