// What the other branches of a repository hold, judged from the commits' headers alone.
import type { Person } from '../mail/person.ts';
import type { Repository } from './repository.ts';

export interface BranchCommit {
  title: string;
  author: Person;
  committed: number;
}

/** These bound the work in a repository with many old branches. The newest are read. */
const MAX_BRANCHES = 50;
const MAX_COMMITS = 20_000;

/** Maps each branch to the commits since a time that it has, and `tip` lacks. */
export async function readOtherBranches(repository: Repository, tip: string, since: number) {
  const refs = await repository.lines([
    'for-each-ref',
    `--no-merged=${tip}`,
    '--sort=refname',
    '--sort=-committerdate',
    `--count=${MAX_BRANCHES}`,
    '--format=%(objectname) %(refname:lstrip=2) %(symref)',
    'refs/heads',
    'refs/remotes',
  ]);
  const branches = new Map<string, BranchCommit[]>();
  for (const [head = '', name = '', target] of refs.map((line) => line.split(' '))) {
    if (target) continue;
    const limits = ['--no-merges', `--max-count=${MAX_COMMITS}`, `--max-age=${Math.floor(since / 1000)}`];
    const lines = await repository.lines([
      'rev-list',
      ...limits,
      '--format=%ct%x00%an%x00%ae%x00%s',
      head,
      `^${tip}`,
    ]);
    const commits = lines.flatMap((line) => {
      const [time, author = null, email = null, title] = line.split('\0');
      return title ? { title, author: { name: author, email }, committed: Number(time) * 1000 } : [];
    });
    branches.set(name, commits);
  }
  return branches;
}
