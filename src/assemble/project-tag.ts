/** Tags that name a branch, a release or a stage of review in any project. */
const SAYS_NO_PROJECT =
  /^(?:for\b.*|(?:linux-)?(?:next|rc\d*|stable|fixes)|rf[ct]|re-?(?:sen[dt]|post)|wip|draft|trivial|committed|autosel|master|main|trunk|.*backport.*|[^a-z]*|v?\d.*)$/;
const BRANCH_SUFFIX = /[-/](?:next|rc\d*|fixes|stable|master|main)$/;

/** The tag of a subject that may name a project, as in `[PATCH iproute2-next]`, or an empty string. */
export function projectTagOf(prefixes: string[]): string {
  const tag =
    prefixes.map((prefix) => prefix.toLowerCase()).find((each) => !SAYS_NO_PROJECT.test(each)) ?? '';
  return /^[a-z][a-z\d._+-]{1,39}$/.test(tag) ? tag.replace(BRANCH_SUFFIX, '') : '';
}

/** The folders at the top of the tree that these files are in, sorted. A file at the top stands for itself. */
export function topFoldersOf(files: string[]): string[] {
  return [...new Set(files.map((path) => path.split('/', 1)[0] ?? ''))].sort();
}

interface Tagged {
  prefixes?: string[];
  files: string[];
}

/** Whether two series are for different projects: their tags differ, and their files have no top folder in common. */
export function isPort(one: Tagged, other: Tagged): boolean {
  const [tag, otherTag] = [projectTagOf(one.prefixes ?? []), projectTagOf(other.prefixes ?? [])];
  if (tag === otherTag) return false;
  // A file at the top may be a path that lost its folders.
  const [folders = [], otherFolders = []] = [one, other].map(({ files }) =>
    topFoldersOf(files.filter((path) => path.includes('/'))),
  );
  return (
    folders.length > 0 && otherFolders.length > 0 && !folders.some((each) => otherFolders.includes(each))
  );
}
