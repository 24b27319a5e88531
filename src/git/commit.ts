import type { Person } from '../mail/person.ts';
import { findDiffs } from '../patch/diff/find-diffs.ts';
import type { FileDiff } from '../patch/diff/model.ts';
import { parseTrailers } from '../patch/trailers.ts';
import { showCommits } from './log.ts';
import type { Repository } from './repository.ts';

export interface Commit {
  hash: string;
  title: string;
  author: Person;
  authored: number;
  committed: number;
  /** The Message-IDs that its trailers name. */
  links: string[];
  /** The id, perhaps abbreviated, of the commit that it reverts. */
  reverts: string | null;
  files: FileDiff[];
}

const MAX_TEXT_LENGTH = 1000;
const MAX_LINKS = 20;
const FORMAT = ['%an', '%ae', '%at', '%ct', '%s', '%b', ''].join('%x00');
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

function parseCommit(hash: string, text: string): Commit {
  const [name = '', email = '', authored, committed, title = '', body = '', ...diff] = text.split('\0');
  const linkTrailers = parseTrailers(body.split('\n')).filter(
    ({ key }) => key === 'Link' || key === 'Message-Id',
  );
  // A date that JavaScript cannot hold would fail each page that shows it.
  const time = (seconds: string | undefined) => new Date(Number(seconds) * 1000).getTime() || 0;
  return {
    hash,
    title: title.slice(0, MAX_TEXT_LENGTH),
    author: { name: name.slice(0, MAX_TEXT_LENGTH) || null, email: email.slice(0, MAX_TEXT_LENGTH) || null },
    authored: time(authored),
    committed: time(committed),
    links: linkTrailers.flatMap(({ value }) => messageIdsIn(value)).slice(-MAX_LINKS),
    reverts: /^This reverts\s+commit\s+([0-9a-f]{7,64})\b/im.exec(body)?.[1]?.toLowerCase() ?? null,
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
