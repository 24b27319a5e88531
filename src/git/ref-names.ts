/** These name one thing whatever branches there are. */
const UNAMBIGUOUS = /^(?:HEAD(?![\w./-])|refs\/|[0-9a-f]{40,64}$)/;

/**
 * The names to try, in order, for one that a user gave. git takes a tag before a branch of the same name, but a tag
 * never moves, and whoever links a repository means the branch.
 */
export function branchFirst(name: string, folders = ['refs/heads', 'refs/remotes']): string[] {
  return UNAMBIGUOUS.test(name) ? [name] : [...folders.map((folder) => `${folder}/${name}`), name];
}

/** The refs that git takes a name for; see gitrevisions(7). */
export function fullNames(name: string): string[] {
  const folders = ['', 'refs/', 'refs/tags/', 'refs/heads/', 'refs/remotes/'];
  return [...folders.map((folder) => folder + name), `refs/remotes/${name}/HEAD`];
}
