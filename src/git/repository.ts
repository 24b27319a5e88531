import { hash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { readObjects } from './objects.ts';
import { GitError, runGit, streamGit, type GitOptions } from './process.ts';
import { branchFirst } from './ref-names.ts';

export interface TreeEntry {
  path: string;
  blob: string;
}

/** The folder of a repository's objects, from which another can borrow them. */
export interface ObjectStore {
  objects: string;
  format: string;
}

/** A local repository, bare or not, which is only ever read. */
export class Repository {
  private readonly location: string;

  constructor(readonly path: string) {
    if (!existsSync(path)) throw new GitError(`the repository ${path} does not exist on this host`);
    // Naming the folder keeps git from taking a repository above it, or refusing another user's.
    this.location = `--git-dir=${existsSync(join(path, '.git')) ? '.git' : '.'}`;
  }

  stream(args: string[], options?: GitOptions): AsyncGenerator<Buffer> {
    return streamGit(this.path, [this.location, ...args], options);
  }

  run(args: string[], options?: GitOptions): Promise<Buffer> {
    return runGit(this.path, [this.location, ...args], options);
  }

  async lines(args: string[], input: string[] = []): Promise<string[]> {
    const output = await this.run(args, { input: [input.map((line) => `${line}\n`).join('')] });
    return output.toString().split('\n').filter(Boolean);
  }

  readObjects(names: string[], maxBytes: number) {
    return readObjects(this.path, names, maxBytes, this.location);
  }

  /** Returns the full id of the named object, or null if there is no such object. */
  async resolve(name: string, type: 'commit' | 'blob' = 'commit'): Promise<string | null> {
    const args = ['rev-parse', '--verify', '--quiet', '--end-of-options', `${name}^{${type}}`];
    return this.lines(args).then(
      ([id]) => (id && /^[0-9a-f]+$/.test(id) ? id : null),
      (error: unknown) => {
        if (error instanceof GitError && /^cannot run|not a git repository/.test(error.message)) throw error;
        return null;
      },
    );
  }

  /** As `resolve`, for a name that a user gave. */
  async resolveBranchFirst(name: string): Promise<string | null> {
    for (const each of branchFirst(name)) {
      const commit = await this.resolve(each);
      if (commit) return commit;
    }
    return null;
  }

  async objectFormat(): Promise<string> {
    return (await this.run(['rev-parse', '--show-object-format'])).toString().trim();
  }

  /** Both are full ids of commits. */
  async isInHistory(commit: string, tip: string): Promise<boolean> {
    return (await this.run(['rev-list', '-1', commit, `^${tip}`])).length === 0;
  }

  async objectStore(): Promise<ObjectStore> {
    const args = ['rev-parse', '--git-path', 'objects', '--show-object-format'];
    const [objects = '', format = ''] = await this.lines(args);
    return { objects: resolve(this.path, objects), format };
  }

  /** Returns a hash that changes when objects come or go, as when a partial clone fetches what it lacked. */
  async objectStamp(): Promise<string> {
    return hash('sha1', await this.run(['count-objects', '-v']));
  }

  /** The commits at which a shallow clone ends. git shows each as if it had added every file. */
  async shallowEnds(tip: string): Promise<string[]> {
    const [isShallow] = await this.lines(['rev-parse', '--is-shallow-repository']);
    return isShallow === 'true' ? this.lines(['rev-list', '--max-parents=0', tip]) : [];
  }

  /**
   * Lists the commits of `oldTip` that a shallow clone can show to be rewritten. They branch off from the history
   * that it still has, and are no older than its ends. Any other commit may merely lie behind an end.
   */
  async listRewritten(oldTip: string, tip: string, ends: string[]): Promise<string[]> {
    if (!(await this.resolve(oldTip))) return [];
    const [newestEnd] = await this.lines(['rev-list', '--no-walk', '--timestamp', '--stdin'], ends);
    const since = `--max-age=${Number.parseInt(newestEnd ?? '0')}`;
    const forks = (await this.lines(['rev-list', '--boundary', oldTip, `^${tip}`])).filter((line) =>
      line.startsWith('-'),
    );
    if (forks.length === 0) return [];
    return this.lines(
      ['rev-list', '--ancestry-path', since, oldTip, '--stdin'],
      forks.map((line) => `^${line.slice(1)}`),
    );
  }

  /** Lists the commits that `tip` has and `without` lacks, oldest first. */
  listCommits(tip: string, without?: string): Promise<string[]> {
    return this.lines(['rev-list', '--reverse', tip, ...(without ? [`^${without}`] : [])]);
  }

  listMergesUpTo(tip: string, time: number): Promise<string[]> {
    return this.lines(['rev-list', '--merges', `--min-age=${Math.floor(time / 1000)}`, tip]);
  }

  async commitBefore(tip: string, date: Date): Promise<string | null> {
    const seconds = Math.max(0, Math.ceil(date.getTime() / 1000) - 1);
    const [id] = await this.lines(['rev-list', '-1', '--first-parent', `--min-age=${seconds}`, tip]);
    return id ?? null;
  }

  async listFiles(commit: string): Promise<TreeEntry[]> {
    const entries = (await this.run(['ls-tree', '-r', '-z', '--full-tree', commit])).toString().split('\0');
    return entries.flatMap((entry) => {
      const [, blob, path] = /^\d+ blob (\w+)\t(.*)/s.exec(entry) ?? [];
      return blob && path ? { path, blob } : [];
    });
  }
}
