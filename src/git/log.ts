// Reads commits through one git process, and gets past those whose objects are missing.
import { randomUUID } from 'node:crypto';
import { GitError } from './process.ts';
import type { Repository } from './repository.ts';

export interface CommitOutput {
  hash: string;
  /** What git printed, or null if the repository lacks an object that it needs. */
  text: string | null;
}

/** No mail that the archive keeps could hold a larger diff. */
const MAX_OUTPUT_BYTES = 50_000_000;
/** For this many unreadable commits, restarting git is quicker than listing every missing object. */
const MAX_RESTARTS = 4;
const MISSING_OBJECT =
  /unable to read|could not (?:fetch|read)|bad (?:tree )?object|missing \w+ |promisor|lazy fetching/i;

export const isMissingObject = (error: unknown) =>
  error instanceof GitError && MISSING_OBJECT.test(error.message);

/** Ends after the first commit that cannot be read, since git does. */
async function* showUntilUnreadable(
  repository: Repository,
  hashes: string[],
  options: string[],
): AsyncGenerator<CommitOutput> {
  // git repeats a line of input that names no object, which marks the end of each commit.
  const marker = Buffer.from(`end-${randomUUID()}\n`);
  function* input() {
    for (const hash of hashes) yield `${hash}\n${marker.toString()}`;
  }
  const args = ['diff-tree', '--stdin', '--root', '--always', '-r', ...options];
  let [done, size] = [0, 0];
  let pieces: Buffer[] = [];
  let unread: Buffer = Buffer.alloc(0);
  const take = (length: number) => {
    if (size < MAX_OUTPUT_BYTES) pieces.push(unread.subarray(0, length));
    size += length;
    unread = unread.subarray(length);
  };
  try {
    for await (const chunk of repository.stream(args, { input: input() })) {
      unread = Buffer.concat([unread, chunk]);
      for (let end; (end = unread.indexOf(marker)) >= 0;) {
        take(end);
        unread = unread.subarray(marker.length);
        yield { hash: hashes[done++] ?? '', text: Buffer.concat(pieces).toString() || null };
        [pieces, size] = [[], 0];
      }
      take(Math.max(0, unread.length - marker.length));
    }
  } catch (error) {
    const hash = hashes[done];
    if (!isMissingObject(error) || !hash) throw error;
    yield { hash, text: null };
  }
}

async function* showWithRestarts(
  repository: Repository,
  hashes: string[],
  options: string[],
  restarts = Infinity,
) {
  for (let [done, runs] = [0, 0]; done < hashes.length && runs <= restarts; runs++) {
    const before = done;
    for await (const output of showUntilUnreadable(repository, hashes.slice(done), options)) {
      done++;
      yield output;
    }
    if (done === before) throw new GitError(`git diff-tree printed nothing in ${repository.path}`);
  }
}

/** Finds the commits with missing objects in a few passes, since each would otherwise stop git once. */
async function findUnreadable(repository: Repository, hashes: string[]): Promise<Set<string>> {
  const describe = async (format: string, commits: string[]) =>
    (await repository.lines(['rev-list', '--no-walk', '--stdin', `--format=${format}`], commits))
      .filter((line) => !line.startsWith('commit '))
      .map((line) => line.trim().split(' '));
  const withParents = await describe('%H %P', hashes);
  const needed = [...new Set(withParents.flat())];
  const listing = ['rev-list', '--no-walk', '--stdin', '--objects', '--quiet', '--missing=print'];
  const missing = new Set((await repository.lines(listing, needed)).map((line) => line.slice(1)));
  for (const [commit = '', tree = ''] of await describe('%H %T', needed))
    if (missing.has(tree)) missing.add(commit);

  const unreadable = new Set(
    withParents.flatMap((commits) => (commits.some((id) => missing.has(id)) ? commits.slice(0, 1) : [])),
  );
  const withTrees = hashes.filter((hash) => !unreadable.has(hash));
  for await (const { hash, text } of showWithRestarts(repository, withTrees, ['--raw']))
    if (text?.match(/[0-9a-f]{40,}/g)?.some((id) => missing.has(id)) ?? true) unreadable.add(hash);
  return unreadable;
}

/** What `git diff-tree` prints for each commit with these options. */
export async function* showCommits(
  repository: Repository,
  hashes: string[],
  options: string[],
): AsyncGenerator<CommitOutput> {
  let done = 0;
  for await (const output of showWithRestarts(repository, hashes, options, MAX_RESTARTS)) {
    done++;
    yield output;
  }
  const rest = hashes.slice(done);
  if (rest.length === 0) return;
  const unreadable = await findUnreadable(repository, rest);
  for (const hash of unreadable) yield { hash, text: null };
  yield* showWithRestarts(
    repository,
    rest.filter((hash) => !unreadable.has(hash)),
    options,
  );
}
