import { hash } from 'node:crypto';
import type { Person } from '../mail/person.ts';
import type { FileDiff } from '../patch/diff/model.ts';
import { patchId } from '../patch/diff/patch-id.ts';
import { baseName } from '../patch/diff/paths.ts';
import type { Patch } from '../patch/patch.ts';
import { hashLine, normaliseTitle, toLookupKeys, type Sketch } from '../patch/similarity.ts';
import type { Commit } from './commit.ts';

/** What is compared to tell whether a patch became a commit. */
export interface Fingerprint {
  title: string;
  author: Person;
  authored: number | null;
  /** When the patch was sent, or the commit was made. */
  date: number | null;
  /** A mail's own Message-ID, or those that a commit names. */
  messageIds: string[];
  patchId: string | null;
  /** A hash that is equal for the same changed lines in files of the same names. */
  change: string;
  lines: Sketch;
  context: Sketch;
  files: string[];
}

/** Most changes fit whole, so that two revisions which differ by a line can be told apart. */
export const LINES_KEPT = 256;
const CONTEXT_KEPT = 16;
const FILES_KEPT = 50;
const MAX_TITLE_LENGTH = 1000;
/** git abbreviates an object id to no fewer characters by default. */
const SHORT_ID_LENGTH = 7;
const LINE_KEYS = 3;
/** A larger commit is known by its changed lines alone, which spares a second pass over imports of whole trees. */
const MAX_PATCH_ID_LINES = 10_000;

/** Keeps the smallest hashes, and sorts only now and then. */
class LineSampler {
  private hashes: number[] = [];
  private ceiling = Infinity;

  constructor(private readonly size: number) {}

  add(line: string): void {
    const value = hashLine(line);
    if (value !== null && value < this.ceiling && this.hashes.push(value) > 4 * this.size) this.finish();
  }

  finish(): Sketch {
    this.hashes = [...new Set(Uint32Array.from(this.hashes).sort())].slice(0, this.size);
    this.ceiling = this.hashes[this.size - 1] ?? Infinity;
    return this.hashes;
  }
}

/** Two 32-bit hashes of the text of the lines with one sign, without its white space. */
function digestSide({ hunks }: FileDiff, sign: string): string {
  let [a, b] = [0x811c9dc5, 0];
  for (const { lines } of hunks)
    for (const line of lines)
      for (let at = line[0] === sign ? 1 : Infinity; at < line.length; at++) {
        const code = line.charCodeAt(at);
        if (code <= 0x20 || code === 0xa0) continue;
        a = Math.imul(a ^ code, 0x01000193);
        b = (Math.imul(b, 0x2c1b3c6d) + code) | 0;
      }
  return `${a} ${b}`;
}

function digestOf(file: FileDiff): string {
  const { path, oldPath, binary, newBlob, gitHeader } = file;
  const mode = gitHeader?.find((line) => line.startsWith('new mode'));
  const identity = [
    baseName(oldPath ?? ''),
    baseName(path),
    binary ? newBlob?.slice(0, SHORT_ID_LENGTH) : '',
    mode,
  ];
  return [...identity, digestSide(file, '-'), digestSide(file, '+')].join('/');
}

function fingerprintDiff(files: FileDiff[]) {
  const [changed, context] = [new LineSampler(LINES_KEPT), new LineSampler(CONTEXT_KEPT)];
  for (const { lines } of files.flatMap(({ hunks }) => hunks))
    for (const line of lines) if (line[0] !== '\\') (line[0] === ' ' ? context : changed).add(line);
  return {
    change: hash('sha1', files.map(digestOf).sort().join('\n'), 'base64').slice(0, 16),
    lines: changed.finish(),
    context: context.finish(),
    files: files
      .map(({ path }) => ({ path, name: baseName(path) }))
      .sort((a, b) => Number(a.name > b.name) - Number(a.name < b.name))
      .slice(0, FILES_KEPT)
      .map(({ path }) => path),
  };
}

export function fingerprintPatch(patch: Patch, messageId: string, sent: Date | null): Fingerprint {
  return {
    title: normaliseTitle(patch.subject.title.slice(0, MAX_TITLE_LENGTH)),
    author: patch.author,
    authored: patch.date?.getTime() ?? null,
    date: sent?.getTime() ?? null,
    messageIds: [messageId],
    patchId: patch.patchId,
    ...fingerprintDiff(patch.files),
  };
}

export function fingerprintCommit({ title, author, authored, committed, links, files }: Commit): Fingerprint {
  return {
    // `git am` drops bracketed tags, and other tools leave them.
    title: normaliseTitle(title.replace(/^(?:\s*\[[^\]]*\])+/, '')),
    author,
    authored,
    date: committed,
    messageIds: links,
    patchId: (files.at(-1)?.end ?? 0) > MAX_PATCH_ID_LINES ? null : patchId(files),
    ...fingerprintDiff(files),
  };
}

/** Only a patch and a commit that share one of these keys are compared. */
export function matchingKeys({ title, authored, messageIds, change, lines, files }: Fingerprint): number[] {
  if (files.length === 0) return [];
  return toLookupKeys([
    `change ${change}`,
    title && `title ${title}`,
    authored !== null && `authored ${authored}`,
    ...messageIds.map((id) => `mail ${id}`),
    ...lines.slice(0, LINE_KEYS).map((line) => `line ${line} ${baseName(files[0] ?? '')}`),
  ]);
}
