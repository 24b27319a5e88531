// Traces lines in a linked repository, or in a checkout.
import { traceLines, type Trace } from '../../git/blame/trace.ts';
import { readCommits, type Commit } from '../../git/commit.ts';
import { isMissingObject } from '../../git/log.ts';
import { GitError } from '../../git/process.ts';
import type { Repository } from '../../git/repository.ts';
import { baseName } from '../../patch/diff/paths.ts';
import { readLines, readLocation, type Location } from '../../query/location.ts';
import { readPastedCommit, readReferences } from '../../query/reference.ts';
import type { Store } from '../../store/dialect/dialect.ts';
import { findCommits } from '../../store/landing/commits.ts';
import { findRepositoryPaths } from '../../store/landing/files.ts';
import { loadRepositories, type RepositoryRow } from '../../store/landing/repositories.ts';
import type { Database } from '../../store/schema.ts';
import { BadInput, NotFound, Unprocessable } from '../errors.ts';
import { requireOneCommit } from '../landing/commit-record.ts';
import { nameKeyOf } from '../landing/foreign-patches.ts';
import { openLinked } from '../landing/mirrors.ts';
import { isPublished } from '../settle/published.ts';

export { PASSINGS } from '../../git/blame/source.ts';

/** What git says of a question, before the archive is asked. */
export interface Findings extends Trace {
  /** Null if a commit was asked about. */
  location: Location | null;
  commit?: string;
  /** Whether the reader may see the repository's files. */
  mayQuote: boolean;
}

/** A longer range is a file's history, for which `git log` is the tool. */
const MAX_TRACED_LINES = 200;
const MAX_NAMED_PATHS = 10;

function requireSound({ path, first, last }: Location): void {
  if (first < 1 || last < first)
    throw new BadInput(`expected a line from 1 on, or a rising range, got ${first}-${last}`);
  if (last - first >= MAX_TRACED_LINES)
    throw new BadInput(`expected at most ${MAX_TRACED_LINES} lines, got ${last - first + 1}`);
  if (/\0|^\/|(?:^|\/)\.\.(?:\/|$)/.test(path) || path === '')
    throw new BadInput(`expected a path from the top of the repository, got "${path}"`);
}

/** Returns undefined if the repository has no such file. */
export async function traceIn(repository: Repository, revision: string | null, location: Location) {
  requireSound(location);
  try {
    return await traceLines(repository, revision, location);
  } catch (error) {
    if (!(error instanceof GitError)) throw error;
    if (error.message.startsWith('fatal: no such path')) return undefined;
    const [, count] = /has only (\d+) lines?$/.exec(error.message) ?? [];
    if (count)
      throw new BadInput(`expected a line up to ${count} in ${location.path}, got ${location.first}`);
    // git's own message would reveal paths on the server.
    const reason = isMissingObject(error)
      ? 'lacks a part of the history of this file'
      : 'cannot be read here';
    throw new Unprocessable(`the repository ${reason}`, { cause: error });
  }
}

async function requireLinks(db: Database, list: string | undefined): Promise<RepositoryRow[]> {
  const links = (await loadRepositories(db)).filter((link) => link.list === (list ?? link.list));
  if (links.length > 0) return links;
  throw new NotFound(
    `no repository is linked to ${list ?? 'this archive'}; the operator can add one with "patchtrail repo add"`,
  );
}

/** The paths that end in this one, of the files that a linked repository has or had. */
async function findPathsEndingIn(db: Database, list: string | undefined, path: string) {
  const links = (await loadRepositories(db)).filter((link) => link.list === (list ?? link.list));
  return (await findRepositoryPaths(db, [nameKeyOf(baseName(path))])).filter(
    (file) => links.some(({ id }) => id === file.repository) && `/${file.path}`.endsWith(`/${path}`),
  );
}

async function open(store: Store, link: RepositoryRow, commit: string | undefined) {
  try {
    const { repository, ref } = openLinked(store, link);
    return { link, repository, revision: commit ?? link.tip ?? (await repository.resolveBranchFirst(ref)) };
  } catch (error) {
    throw error instanceof GitError
      ? new Unprocessable('the repository cannot be read here', { cause: error })
      : error;
  }
}

/** Only a commit of a linked branch is found, so no other branch can be asked about. */
async function findHolders(db: Database, links: RepositoryRow[], typed: string) {
  const rows = (await findCommits(db, typed.toLowerCase())).filter((row) =>
    links.some(({ id }) => id === row.repository),
  );
  const commit = requireOneCommit(typed, rows);
  return { commit, links: links.filter(({ id }) => rows.some(({ repository }) => repository === id)) };
}

export interface Question {
  list?: string;
  /** With a location, the commit in which to take the file. */
  commit?: string;
  location?: Location;
  /** Whoever has the archive itself has its repositories too. */
  isOperator?: boolean;
}

/** Reads `PATH:LINE`, a commit id, or a forge's link to a commit. */
export function toQuestion(typed: string): Pick<Question, 'commit' | 'location'> {
  const location = readLocation(typed);
  return location ? { location } : { commit: readPastedCommit(typed) ?? typed.trim() };
}

export function toLocation(path: string | undefined, line: string | undefined): Location | undefined {
  if (path === undefined && line === undefined) return undefined;
  const lines = readLines(line ?? '');
  if (path && lines) return { path, ...lines };
  throw new BadInput(
    `expected a path, and a line such as 12 or 12-20, got ${path ? `the line "${line ?? ''}"` : 'no path'}`,
  );
}

/** Whether a search box's text asks why: it names a line of a linked repository's file, or one of its commits. */
export async function asksWhy(db: Database, list: string | undefined, q: string): Promise<boolean> {
  const location = readLocation(q);
  if (location)
    return (
      !/\s/.test(location.path) &&
      (await findPathsEndingIn(db, list, location.path.replace(/^\.\//, ''))).length > 0
    );
  const { commit } = readReferences(q);
  return (
    !!commit &&
    (await findCommits(db, commit.toLowerCase())).some(
      ({ fingerprint, is_merge }) => fingerprint && !is_merge,
    )
  );
}

async function traceLinked(
  store: Store,
  links: RepositoryRow[],
  commit: string | undefined,
  question: Question,
  asked: Location,
) {
  const location = { ...asked, path: asked.path.replace(/^(?:\.\/)+/, '') };
  const opened = await Promise.all(links.map((link) => open(store, link, commit)));
  const attempt = async ({ link, repository, revision }: (typeof opened)[number], path: string) => {
    const trace = revision && (await traceIn(repository, revision, { ...location, path }));
    return (
      trace && {
        ...trace,
        location: { ...location, path },
        mayQuote: !!question.isOperator || isPublished(link),
      }
    );
  };
  for (const each of opened) {
    const found = await attempt(each, location.path);
    if (found) return found;
  }
  // A test's log gives only a file's name.
  const known = await findPathsEndingIn(store.read, question.list, location.path);
  for (const each of opened) {
    const paths = known.flatMap(({ repository, path }) =>
      repository === each.link.id && !path.includes('\n') ? path : [],
    );
    const names = paths.map((path) => `${each.revision}:${path}`);
    const kinds =
      names.length > 0 ? await each.repository.lines(['cat-file', '--batch-check=%(objecttype)'], names) : [];
    const [only, ...others] = paths.filter((_, at) => kinds[at] === 'blob');
    if (only && others.length > 0)
      throw new BadInput(
        `${others.length + 1} files end in ${location.path}; name one, such as ${[only, ...others].slice(0, MAX_NAMED_PATHS).join(', ')}`,
      );
    const found = only && (await attempt(each, only));
    if (found) return found;
  }
  throw new NotFound(`${commit ? `the commit ${commit}` : 'the linked branch'} has no file ${location.path}`);
}

export async function readCommitIn(repository: Repository, hash: string): Promise<Map<string, Commit>> {
  const commits = new Map<string, Commit>();
  for await (const commit of readCommits(repository, [hash]))
    if (typeof commit !== 'string') commits.set(hash, commit);
  return commits;
}

export async function askLinked(store: Store, question: Question): Promise<Findings> {
  const { list, commit: typed, location, isOperator = false } = question;
  if (typed !== undefined && !/^[0-9a-f]{7,64}$/i.test(typed))
    throw new BadInput(`expected a commit id of at least 7 hex digits, or PATH:LINE, got "${typed}"`);
  const all = await requireLinks(store.read, list);
  const { commit, links } =
    typed === undefined ? { commit: undefined, links: all } : await findHolders(store.read, all, typed);
  if (location) return traceLinked(store, links, commit, question, location);
  if (!commit || !links[0]) throw new BadInput('expected a commit, or a path and a line, got neither');
  // The archive knows enough of a commit to answer on a host that lacks the repository.
  const commits = await open(store, links[0], commit)
    .then(({ repository }) => readCommitIn(repository, commit))
    .catch((error: unknown) => {
      if (error instanceof Unprocessable || error instanceof GitError) return new Map<string, Commit>();
      throw error;
    });
  return { lines: [], commits, commit, location: null, mayQuote: isOperator || links.some(isPublished) };
}
