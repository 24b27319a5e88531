// Finds the commit that wrote each line. Unlike `git blame -w -M -C`, it names the commits that it looked through,
// follows a statement that was wrapped anew, and takes no copy for a move.
import { group } from 'd3-array';
import { unquotePath } from '../../patch/diff/paths.ts';
import { readCommits, type Commit } from '../commit.ts';
import type { Repository } from '../repository.ts';
import { sourceFinder, type Source } from './source.ts';

export interface TracedLine {
  /** Its number and text where it was asked about. */
  asked: number;
  text: string;
  /** The commit that wrote it, and where it was then. Null if it is not committed. */
  commit: string | null;
  path: string;
  line: number;
  /** True if a shallow clone ends at `commit`, so that any earlier one may have written the line. */
  isCutOff: boolean;
  /** Newest first. */
  passed: { commit: string; how: Source['how'] }[];
}

export interface Trace {
  lines: TracedLine[];
  /** Without those whose objects are missing. */
  commits: Map<string, Commit>;
}

/** Each walks a part of the history. Lines that are left then keep the last commit that was found for them. */
const MAX_BLAMES = 30;
const ENTRY = /^([0-9a-f]{40,64}) (\d+) (\d+).*\n(?:[^\t].*\n)*?filename (.*)\n\t(.*)/gm;
/** The repository's own settings must not change the answer. */
const OPTIONS = ['--line-porcelain', '--no-textconv', '--no-root', '--ignore-revs-file='];

/** Without a revision, it takes the file in the work tree. */
async function blame(repository: Repository, revision: string | null, path: string, ranges: string[]) {
  const args = [
    'blame',
    ...OPTIONS,
    ...ranges.map((range) => `-L${range}`),
    ...(revision ? [revision] : []),
    '--',
    path,
  ];
  // A dot in a pattern stops at these too, and git does not.
  const output = (await repository.run(args)).toString().replace(/[\r\u2028\u2029]/g, '');
  const entries = [...output.matchAll(ENTRY)];
  const root = entries.find(([entry]) => entry.includes('\nboundary\n'));
  const ends = root ? await repository.shallowEnds(revision ?? 'HEAD') : [];
  return entries.map(([, commit = '', line, asked, name = '', text = '']) => ({
    asked: Number(asked),
    text,
    commit: /^0+$/.test(commit) ? null : commit,
    path: unquotePath(name),
    line: Number(line),
    isCutOff: ends.includes(commit),
  }));
}

export async function traceLines(
  repository: Repository,
  revision: string | null,
  { path, first, last }: { path: string; first: number; last: number },
): Promise<Trace> {
  const lines = (await blame(repository, revision, path, [`${first},${last}`])).map((line): TracedLine => ({
    ...line,
    passed: [],
  }));
  const commits = new Map<string, Commit>();
  const finders = new Map<string | null, ReturnType<typeof sourceFinder>>();
  let blames = 1;
  for (let open = lines; open.length > 0;) {
    const unread = new Set(
      open.flatMap(({ commit, isCutOff }) => (commit && !isCutOff && !commits.has(commit) ? commit : [])),
    );
    for await (const commit of readCommits(repository, [...unread])) {
      if (typeof commit === 'string') continue;
      commits.set(commit.hash, commit);
      finders.set(commit.hash, sourceFinder(commit.files));
    }
    const passing = open.flatMap((line) => {
      const source = finders.get(line.commit)?.(line.path, line.line);
      return source && line.commit ? { line, source, commit: line.commit } : [];
    });
    open = [];
    for (const same of group(passing, ({ commit, source }) => `${commit} ${source.path}`).values()) {
      if (!same[0] || blames++ >= MAX_BLAMES) break;
      const ranges = same.map(({ source }) => `${source.line},+1`);
      const found = await blame(repository, `${same[0].commit}^`, same[0].source.path, ranges);
      for (const { line, source, commit } of same) {
        const earlier = found.find(({ asked }) => asked === source.line);
        if (!earlier) continue;
        line.passed.push({ commit, how: source.how });
        open.push(Object.assign(line, earlier, { asked: line.asked, text: line.text }));
      }
    }
  }
  return { lines, commits };
}
