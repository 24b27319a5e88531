import type { Person } from '../mail/person.ts';
import { findDiffs } from '../patch/diff/find-diffs.ts';
import type { FileDiff } from '../patch/diff/model.ts';
import { unquotePath } from '../patch/diff/paths.ts';
import { isReview, isSignOff, parseTrailers } from '../patch/trailers.ts';
import { showCommits } from './log.ts';
import type { Repository } from './repository.ts';

export interface Commit {
  hash: string;
  title: string;
  /** The lines of its message after the title. */
  message: string[];
  author: Person;
  committer: Person;
  /** Those who signed it off or helped to write it. */
  signers: Person[];
  /** Its review trailers. */
  reviews: (Person & { key: string })[];
  authored: number;
  committed: number;
  /** The Message-IDs that its trailers name. */
  links: string[];
  /** The id, perhaps abbreviated, of the commit that it reverts. */
  reverts: string | null;
  /** The tips of the branches that it merges. A merge has no files. */
  merged: string[];
  files: FileDiff[];
}

const MAX_TEXT_LENGTH = 1000;
const MAX_LINKS = 20;
const MAX_SIGNERS = 10;
const MAX_REVIEWS = 20;
const FORMAT = ['%an', '%ae', '%cn', '%ce', '%at', '%ct', '%P', '%s', '%b', ''].join('%x00');
/** Renames and full ids make the diff the one that `git format-patch` sends. */
const OPTIONS = ['--patch', '--find-renames', '--full-index', '--encoding=UTF-8', `--format=${FORMAT}`];

/** A trailer gives a Message-ID in angle brackets, or as one segment of an archive's URL. */
function messageIdsIn(value: string): string[] {
  const bracketed = /<([^<>\s/]+@[^<>\s]+)>/.exec(value)?.[1];
  if (bracketed) return [bracketed];
  const pieces = value.split(/[/\s<>#?]/).filter((piece) => /@|%40/.test(piece));
  return pieces.map((piece) =>
    piece.replace(/%([0-7][0-9a-f])/gi, (_, hex: string) => String.fromCharCode(Number.parseInt(hex, 16))),
  );
}

function toPerson(name?: string | null, email?: string | null): Person {
  // `git am` keeps a From line that a list rewrote as "Name via List <list address>".
  const original = /^'?(.+?)'? via \S/.exec(name?.slice(0, MAX_TEXT_LENGTH) ?? '')?.[1];
  if (original) return { name: original, email: null };
  return { name: name?.slice(0, MAX_TEXT_LENGTH) || null, email: email?.slice(0, MAX_TEXT_LENGTH) || null };
}

function parseCommit(hash: string, text: string): Commit {
  const fields = text.split('\0');
  const [authored, committed, parents = '', title = '', body = '', ...diff] = fields.slice(4);
  const message = body.split('\n');
  const trailers = parseTrailers(message);
  const linkTrailers = trailers.filter(({ key }) => key === 'Link' || key === 'Message-Id');
  // A date that JavaScript cannot hold would fail each page that shows it.
  const time = (seconds: string | undefined) => new Date(Number(seconds) * 1000).getTime() || 0;
  return {
    hash,
    title: title.slice(0, MAX_TEXT_LENGTH),
    message,
    author: toPerson(fields[0], fields[1]),
    committer: toPerson(fields[2], fields[3]),
    signers: trailers
      .filter((trailer) => isSignOff(trailer) || trailer.key.startsWith('Co-'))
      .slice(0, MAX_SIGNERS)
      .map(({ name, email }) => toPerson(name, email)),
    reviews: trailers
      .filter(isReview)
      .slice(0, MAX_REVIEWS)
      .map(({ key, name, email }) => ({ key, ...toPerson(name, email) })),
    authored: time(authored),
    committed: time(committed),
    links: linkTrailers.flatMap(({ value }) => messageIdsIn(value)).slice(-MAX_LINKS),
    reverts: /^This reverts\s+commit\s+([0-9a-f]{7,64})\b/im.exec(body)?.[1]?.toLowerCase() ?? null,
    merged: parents.split(' ').slice(1),
    files: findDiffs(diff.join('').split('\n').slice(0, -1)),
  };
}

/** Yields each commit, or only its hash if the repository lacks its objects. */
export async function* readCommits(
  repository: Repository,
  hashes: string[],
): AsyncGenerator<Commit | string> {
  for await (const { hash, text } of showCommits(repository, hashes, OPTIONS))
    yield text === null ? hash : parseCommit(hash, text);
}

/** The paths that a commit brings into the tree or takes out of it. */
export function pathsAddedOrRemoved({ files }: Commit): string[] {
  return files.flatMap(({ change, path, oldPath }) => (change === 'modified' ? [] : [path, oldPath ?? path]));
}

/** The same for commits whose diff cannot be read, since it needs only trees. Without those, `paths` is null. */
export async function* readPaths(
  repository: Repository,
  hashes: string[],
): AsyncGenerator<{ hash: string; committed: number; paths: string[] | null }> {
  const options = ['--name-status', '--no-renames', '--format=%ct'];
  for await (const { hash, text } of showCommits(repository, hashes, options)) {
    const [seconds, ...lines] = text?.split('\n') ?? [];
    const paths = lines.flatMap((line) => (/^[AD]\t/.test(line) ? unquotePath(line.slice(2)) : []));
    yield { hash, committed: Number(seconds) * 1000 || 0, paths: text === null ? null : paths };
  }
}
