import type { ApplyFailure, ReadDiff, Scratch } from '../apply.ts';
import { GitError } from '../process.ts';
import type { Repository } from '../repository.ts';

/** Paths go on git's command line, whose length is limited. A series with more is traced by its first ones. */
const MAX_TRACED_PATHS = 200;
const MAX_PATH_LENGTH = 500;

/** git dies at a path that leaves the repository. */
function isInside(path: string): boolean {
  return path.length <= MAX_PATH_LENGTH && !/(?:^|\/)\.{0,2}(?:\/|$)/.test(path);
}

/** Diffs that are tried together, and every path that they touch. */
export interface Stack {
  diffs: ReadDiff[];
  paths: string[];
  ignoresSpace?: boolean;
}

/** A linked branch at one tip, on whose commits diffs are tried. */
export class Branch {
  private readonly outcomes = new Map<string, ApplyFailure | null>();

  constructor(
    private readonly repository: Repository,
    readonly scratch: Scratch,
    readonly tip: string,
    private readonly signal: AbortSignal,
  ) {}

  private async lines(args: string[]): Promise<string[]> {
    const options = { env: { GIT_LITERAL_PATHSPECS: '1' }, signal: this.signal };
    return (await this.repository.run(args, options)).toString().split('\n').filter(Boolean);
  }

  /** As `lines`, but a partial or shallow clone that lacks what git needs gives no lines. */
  private linesIfAny(args: string[]): Promise<string[]> {
    return this.lines(args).catch((error: unknown) => {
      if (error instanceof GitError && !error.message.startsWith('cannot run')) return [];
      throw error;
    });
  }

  /** Tells whether `commit` is in the history of `head`. */
  async contains(commit: string, head = this.tip): Promise<boolean> {
    return commit === head || (await this.linesIfAny(['merge-base', commit, head]))[0] === commit;
  }

  /** The commit with this id or abbreviation, if a clone of the repository would have it. */
  async findCommit(id: string): Promise<string | null> {
    // The scratch repository has no refs, so a branch with such a name cannot stand in.
    const commit = /^[0-9a-f]{7,64}$/.test(id) ? await this.scratch.repository.resolve(id) : null;
    if (commit === null || (await this.contains(commit))) return commit;
    const refs = await this.linesIfAny(['for-each-ref', '--count=1', `--contains=${commit}`]);
    return refs.length > 0 ? commit : null;
  }

  /** Sorts commits so that each comes before its ancestors, and leaves out those that the branch lacks. */
  async inHistoryOrder(commits: string[]): Promise<string[]> {
    const sorted: string[] = [];
    for (const commit of commits) {
      if (!(await this.contains(commit))) continue;
      let at = 0;
      while (at < sorted.length && (await this.contains(commit, sorted[at]))) at++;
      sorted.splice(at, 0, commit);
    }
    return sorted;
  }

  async parentOf(commit: string | undefined): Promise<string | undefined> {
    if (commit === undefined) return undefined;
    return (await this.linesIfAny(['rev-parse', '--verify', '--quiet', `${commit}^`]))[0];
  }

  async commitAt(time: number): Promise<string | undefined> {
    const until = `--min-age=${Math.max(0, Math.floor(time / 1000))}`;
    return (await this.lines(['rev-list', '-1', '--first-parent', until, this.tip]))[0];
  }

  /** The commits that change one of these paths, newest first. `range` holds options and revisions of rev-list. */
  async listChanges(range: string[], paths: string[]): Promise<string[]> {
    const traced = paths.filter(isInside).slice(0, MAX_TRACED_PATHS);
    return traced.length > 0 ? this.linesIfAny(['rev-list', ...range, '--', ...traced]) : [];
  }

  async describe(commit: string): Promise<{ title: string; committed: number }> {
    const [, seconds, title = ''] = await this.lines(['rev-list', '-1', '--format=%ct%n%s', commit]);
    return { title, committed: Number(seconds) * 1000 };
  }

  /** The blob of each path in each commit, or an empty string where there is none. */
  async blobsIn(commits: string[], paths: string[]): Promise<string[][]> {
    const names = commits.flatMap((commit) =>
      paths.map((path) => (isInside(path) ? `${commit}:${path}` : '-')),
    );
    const ids = (await this.scratch.findBlobs(names)).map((blob) => blob?.id ?? '');
    return commits.map((_, at) => ids.slice(at * paths.length, (at + 1) * paths.length));
  }

  /** Whether the diffs apply to `base`, and the result merges with the tip without a conflict. */
  async merges(base: string, { diffs, paths }: Stack): Promise<boolean> {
    if (paths.length > MAX_TRACED_PATHS || (await this.scratch.apply(base, diffs, paths))) return false;
    // Stage 0 stands for the index, which now holds the result.
    const [before = [], applied = [], atTip = []] = await this.blobsIn([base, ':0', this.tip], paths);
    for (const at of paths.keys()) {
      const [old = '', theirs = '', ours = ''] = [before[at], applied[at], atTip[at]];
      if (ours === old || theirs === old || ours === theirs) continue;
      if (!old || !ours || !theirs || !(await this.scratch.mergeBlobs(ours, old, theirs))) return false;
    }
    return true;
  }

  /** Returns null if the diffs apply. They are not tried again on files that they have failed on. */
  async apply(commit: string, { diffs, paths, ignoresSpace }: Stack): Promise<ApplyFailure | null> {
    const stack = [ignoresSpace, ...diffs.map(({ file }) => file)].join();
    if (this.outcomes.get(`${stack} ${commit}`) === null) return null;
    const files = `${stack} ${(await this.blobsIn([commit], paths)).join()}`;
    const known = this.outcomes.get(files);
    if (known) return known;
    await this.scratch.forgetFiles();
    const failure = await this.scratch.apply(commit, diffs, paths, ignoresSpace);
    // A failure that names no file may come from a missing object, which another commit need not lack.
    if (!failure || failure.paths.length > 0)
      this.outcomes.set(failure ? files : `${stack} ${commit}`, failure);
    return failure;
  }
}
