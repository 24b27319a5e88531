// Sorts the series of one list into projects. docs/projects.md gives the rules in words.
import { greatest, group, rollup, sort, sum } from 'd3-array';
import { UnionFind } from './union-find.ts';

/** What a series says of its project. Many series say the same, so a list has only some hundred of these. */
export interface Signs {
  /** The project that a person moved it to, or whose declared prefix or path it has. */
  declared: string | null;
  tag: string;
  folders: string[];
  /** The linked repository that has its files, 0 if none has, and null if that cannot be told. */
  repository: number | null;
}

export interface Counted extends Signs {
  count: number;
}

export interface Placement {
  project: string | null;
  /** Which of its patches are another project's: none, those whose files no repository has, or all. */
  strays: 'none' | 'foreign' | 'all';
}

export interface ListSetup {
  name: string;
  declared: string[];
  /** `project` is the name that a repository was linked with, and `folder` the one that it has itself. */
  repositories: { id: number; project: string | null; folder: string }[];
}

/** Work is a steady part of a list from this many series and this share of them. */
const STEADY = {
  tagged: { series: 5, share: 0.005 },
  untagged: { series: 10, share: 0.05 },
  /** A project's own folders may seldom change together, so a second untagged project must be large. */
  further: { series: 20, share: 0.15 },
};
/** Two folders are of one tree if this share of the rarer one's series changes both. */
const SAME_TREE_SHARE = 0.03;

const USUAL_TAG_SHARE = 1 / 3;

const countOf = (all: Counted[]) => sum(all, ({ count }) => count);

/** The value that more than half of the series have. Null stands for no answer, and is not counted. */
function majority<Value>(all: Counted[], valueOf: (signs: Signs) => Value | null): Value | null {
  const answering = all.filter((signs) => valueOf(signs) !== null);
  const [value = null, count = 0] = greatest(rollup(answering, countOf, valueOf), ([, each]) => each) ?? [];
  return 2 * count > countOf(answering) ? value : null;
}

function byFolder(all: Counted[]): Map<string, Counted[]> {
  const pairs = all.flatMap((signs) => signs.folders.map((folder) => ({ folder, signs })));
  return rollup(
    pairs,
    (own) => own.map(({ signs }) => signs),
    ({ folder }) => folder,
  );
}

/** The owner of more than half of those folders that have one. */
function ownerOf<Owner>({ folders }: Signs, owners: Map<string, Owner | null>): Owner | null {
  const votes = folders.flatMap((folder) => owners.get(folder) ?? []);
  return votes.find((one) => 2 * votes.filter((other) => other === one).length > votes.length) ?? null;
}

/** Sorts series by the trees that their folders are in, the largest first. Each tree is named after its commonest folder. */
function findTrees(all: Counted[]): { name: string; members: Counted[] }[] {
  const sizes = new Map([...byFolder(all)].map(([folder, own]) => [folder, countOf(own)]));
  const sizeOf = (folder: string) => sizes.get(folder) ?? 0;
  const trees = new UnionFind();
  for (const [folder, own] of byFolder(all))
    for (const [other, both] of byFolder(own))
      if (countOf(both) >= SAME_TREE_SHARE * Math.min(sizeOf(folder), sizeOf(other)))
        trees.join(folder, other);
  const commonest = (folders: string[]) => greatest(folders.toSorted(), sizeOf) ?? '';
  const members = group(
    all.filter(({ folders }) => folders.length > 0),
    ({ folders }) => trees.leaderOf(commonest(folders)),
  );
  const named = [...members.values()].map((own) => ({
    name: commonest(own.flatMap(({ folders }) => folders)).toLowerCase(),
    members: own,
  }));
  return sort(
    named,
    (tree) => -countOf(tree.members),
    ({ name }) => name,
  );
}

/** The project of each repository. Contributors know it by the tag that they write, if many write one. */
export function nameRepositories({ repositories }: ListSetup, all: Counted[]): Map<number, string> {
  return new Map(
    repositories.map(({ id, project, folder }) => {
      // Series name only the first of several branches that have their files.
      const branches = repositories.filter((other) => other.folder === folder).map((other) => other.id);
      const own = all.filter(({ repository }) => branches.includes(repository ?? 0));
      const tag = majority(own, (each) => each.tag || null);
      const tagged = countOf(own.filter((each) => each.tag === tag));
      const isUsual = tagged >= Math.max(STEADY.tagged.series, USUAL_TAG_SHARE * countOf(own));
      return [id, project ?? (tag && isUsual ? tag : folder)];
    }),
  );
}

/** Gives the place of each of `all`, which must be all series of the list. */
export function placeSeries(list: ListSetup, all: Counted[]): Placement[] {
  const isSteady = (some: Counted[], { series, share }: { series: number; share: number }) =>
    countOf(some) >= Math.max(series, share * countOf(all));
  const projectOf = nameRepositories(list, all);
  const linked = [...new Set(projectOf.values())].sort();
  const known = new Set([...list.declared, ...linked]);
  const folders = [...byFolder(all)];
  const folderRepositories = new Map(
    folders.map(([name, own]) => [name, majority(own, (each) => each.repository)]),
  );
  const folderTags = new Map(folders.map(([name, own]) => [name, majority(own, ({ tag }) => tag)]));

  // A tag names a project, and not a branch, if its series change folders that other series leave alone.
  const tags = new Map([...known].map((name) => [name, name]));
  for (const [tag, own] of group(all, (each) => each.tag)) {
    const isApart = majority(own, (each) =>
      each.folders.length > 0 ? ownerOf(each, folderTags) === tag : null,
    );
    if (tag === '' || known.has(tag) || !isApart || !isSteady(own, STEADY.tagged)) continue;
    tags.set(tag, projectOf.get(majority(own, (each) => each.repository) ?? 0) ?? tag);
  }

  function namedProjectOf(signs: Signs): string | undefined {
    // Two projects may both have a README, so the folders outvote one series' files.
    const owner = ownerOf(signs, folderRepositories);
    const repository = owner === 0 ? 0 : (signs.repository ?? owner);
    const byFolders = tags.get(ownerOf(signs, folderTags) ?? '');
    return (
      signs.declared ??
      tags.get(signs.tag) ??
      projectOf.get(repository ?? 0) ??
      // No number of tags gives a repository a folder that it lacks.
      (owner === 0 && linked.includes(byFolders ?? '') ? undefined : byFolders)
    );
  }
  const rest = all.filter((signs) => namedProjectOf(signs) === undefined);
  // Until a repository has been read, nothing is known of its files.
  const isLinked = linked.length > 0 && all.some(({ repository }) => repository !== null);
  const [largest, ...others] = findTrees(rest);
  // Moved series count too, so that neither a move nor other mail can close the rest.
  const unknown = all.filter(
    ({ repository, tag }) => repository === 0 && (!tags.has(tag) || linked.includes(tags.get(tag) ?? '')),
  );
  const hasUnlinkedWork = !isLinked || isSteady(unknown, STEADY.untagged);
  const mainName = linked.includes(list.name) && isLinked ? (largest?.name ?? '') : list.name;
  const further = new Map(
    others
      .filter(({ members }) => isSteady(members, STEADY.further))
      .flatMap(({ name, members }) => members.map((signs) => [signs, name] as const)),
  );

  const placements = all.map((signs): Placement => {
    const named = namedProjectOf(signs);
    // Nobody knows all the files of a tree that is not linked, so beside one nothing can be called a stray.
    if (hasUnlinkedWork) return { project: named ?? further.get(signs) ?? mainName, strays: 'none' };
    if (named !== undefined)
      return {
        project: named,
        strays: signs.declared === null && linked.includes(named) ? 'foreign' : 'none',
      };
    if (signs.repository !== 0) return { project: linked[0] ?? null, strays: 'foreign' };
    return { project: null, strays: ownerOf(signs, folderRepositories) === 0 ? 'all' : 'foreign' };
  });
  const names = new Set([...(isLinked ? linked : []), ...placements.flatMap(({ project }) => project ?? [])]);
  const hasProjects = names.size > 1 || list.declared.length > 0;
  return hasProjects ? placements : placements.map(({ strays }) => ({ project: null, strays }));
}
