import { hash } from 'node:crypto';
import type { Person } from '../mail/person.ts';
import type { Analysis } from '../patch/analyse.ts';
import { partsOf } from '../patch/commits.ts';
import type { FileDiff } from '../patch/diff/model.ts';
import { patchId } from '../patch/diff/patch-id.ts';
import { baseName } from '../patch/diff/paths.ts';
import type { Patch } from '../patch/patch.ts';
import { countShared, hashLine, normaliseTitle, type Sketch } from '../patch/similarity.ts';
import type { Commit } from './commit.ts';
import { pullTargetOf, type PullTarget } from './pull-target.ts';
import { topicOf } from './topic.ts';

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

export interface PatchFingerprint extends Fingerprint {
  /** The mail's sender. Unlike `author`, it cannot be set by a line in the body. */
  sender: Person;
  /** The mail came from another address, so it only claims the sender's. */
  isRelayed: boolean;
  /** When the last mail server took the mail, which its sender cannot choose. */
  delivered: number | null;
  /** The `change` of a commit that undoes it. */
  inverse: string;
  added: Sketch;
  removed: Sketch;
  /** The share of its changed lines that it removes. */
  removedShare: number;
  /** The words of its title that say what it does. */
  topic: string[];
  /** The paths that must exist for it to apply. Empty if they are too many to keep. */
  needs: string[];
  creates: string[];
  /** Present for a pull request, which has no lines or files. */
  pull?: PullTarget;
  /** Present for a mail with several commits: the first of them, and how many it has. */
  parts?: TextFingerprint[];
  partCount?: number;
}

export interface CommitFingerprint extends Fingerprint {
  committer: Person;
  signers: Person[];
  /** Absent if it has none. */
  reviews?: Commit['reviews'];
  /** Its own id or, for a merge, the ids of the tips that it merges. */
  tips: string[];
  isMerge: boolean;
}

/** Most changes fit whole, so that two revisions which differ by a line can be told apart. */
export const LINES_KEPT = 256;
const CONTEXT_KEPT = 16;
const ADDED_KEPT = 16;
const REMOVED_KEPT = 32;
const FILES_KEPT = 50;
const MAX_PATHS = 1000;
/** Each part is compared with each commit nearby. A mail with more is never found to have landed in full. */
const MAX_PARTS = 200;
const MAX_TITLE_LENGTH = 1000;
/** git abbreviates an object id to no fewer characters by default. */
export const SHORT_ID_LENGTH = 7;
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
  let a = 0x811c9dc5;
  let b = 0;
  for (const { lines } of hunks)
    for (const line of lines) {
      if (line[0] !== sign) continue;
      for (let at = 1; at < line.length; at++) {
        const code = line.charCodeAt(at);
        if (code <= 0x20 || code === 0xa0) continue;
        a = Math.imul(a ^ code, 0x01000193);
        b = (Math.imul(b, 0x2c1b3c6d) + code) | 0;
      }
    }
  return `${a} ${b}`;
}

function digestOf(file: FileDiff) {
  const { path, oldPath, binary, newBlob, gitHeader } = file;
  const mode = gitHeader?.find((line) => line.startsWith('new mode'));
  const name = [
    baseName(oldPath ?? ''),
    baseName(path),
    binary ? newBlob?.slice(0, SHORT_ID_LENGTH) : '',
    mode,
  ];
  return { name: name.join('/'), removed: digestSide(file, '-'), added: digestSide(file, '+') };
}

function hashOfChange(digests: ReturnType<typeof digestOf>[]): string {
  const texts = digests.map(({ name, removed, added }) => `${name}/${removed}/${added}`);
  return hash('sha1', texts.sort().join('\n'), 'base64').slice(0, 16);
}

function fingerprintDiff(files: FileDiff[], digests = files.map(digestOf)) {
  const [changed, context] = [new LineSampler(LINES_KEPT), new LineSampler(CONTEXT_KEPT)];
  for (const { lines } of files.flatMap(({ hunks }) => hunks))
    for (const line of lines) if (line[0] !== '\\') (line[0] === ' ' ? context : changed).add(line);
  return {
    change: hashOfChange(digests),
    lines: changed.finish(),
    context: context.finish(),
    files: files
      .map(({ path }) => ({ path, name: baseName(path) }))
      .sort((a, b) => Number(a.name > b.name) - Number(a.name < b.name))
      .slice(0, FILES_KEPT)
      .map(({ path }) => path),
  };
}

/** `diff -N` shows a new file as a change to an empty one. */
function isCreated({ change, hunks }: FileDiff): boolean {
  return change === 'added' || (hunks.length > 0 && hunks.every(({ oldCount }) => oldCount === 0));
}

function pathsOf(files: FileDiff[]) {
  const needs = files.flatMap((file) => (isCreated(file) ? [] : (file.oldPath ?? file.path)));
  const creates = files.flatMap((file) => (isCreated(file) || file.oldPath !== null ? file.path : []));
  return { needs: needs.length > MAX_PATHS ? [] : needs, creates: creates.slice(0, MAX_PATHS) };
}

type Proposal = Pick<Patch, 'subject' | 'author' | 'date' | 'patchId' | 'files'>;

/** The fields that come from the mail's text. The others come from its stored facts. */
export type TextFingerprint = Omit<PatchFingerprint, 'sender' | 'isRelayed' | 'delivered'>;

export function fingerprintPatch(patch: Proposal, messageId: string, sent: Date | null): TextFingerprint {
  const digests = patch.files.map(digestOf);
  const [added, removed] = [new LineSampler(ADDED_KEPT), new LineSampler(LINES_KEPT)];
  for (const { lines } of patch.files.flatMap(({ hunks }) => hunks))
    for (const line of lines)
      if (line[0] === '+' || line[0] === '-') (line[0] === '+' ? added : removed).add(line);
  const [diff, removedLines] = [fingerprintDiff(patch.files, digests), removed.finish()];
  const title = patch.subject.title.slice(0, MAX_TITLE_LENGTH);
  return {
    title: normaliseTitle(title),
    author: patch.author,
    authored: patch.date?.getTime() ?? null,
    date: sent?.getTime() ?? null,
    messageIds: [messageId],
    patchId: patch.patchId,
    inverse: hashOfChange(digests.map((each) => ({ ...each, removed: each.added, added: each.removed }))),
    added: added.finish(),
    removed: removedLines.slice(0, REMOVED_KEPT),
    removedShare: countShared(removedLines, diff.lines) / (diff.lines.length || 1),
    topic: topicOf(title, diff.files),
    ...pathsOf(patch.files),
    ...diff,
  };
}

export function fingerprintMail(analysis: Analysis, patch: Patch): TextFingerprint {
  const fingerprint = (each: Patch) => fingerprintPatch(each, analysis.mail.messageId, analysis.mail.date);
  const parts = partsOf(analysis);
  if (parts.length === 0) return fingerprint(patch);
  return {
    ...fingerprint(patch),
    parts: parts.slice(0, MAX_PARTS).map(fingerprint),
    partCount: parts.length,
  };
}

export function fingerprintPull({ mail, subject, pull, sections }: Analysis): TextFingerprint {
  const proposal = { subject, author: mail.from, date: mail.date, patchId: null, files: [] };
  return {
    ...fingerprintPatch(proposal, mail.messageId, mail.date),
    pull: pullTargetOf(pull, sections[0]?.lines ?? []),
  };
}

export function fingerprintCommit(commit: Commit): CommitFingerprint {
  const { title, author, committer, signers, reviews, authored, committed, links, merged, files } = commit;
  return {
    // `git am` drops bracketed tags, and other tools leave them.
    title: normaliseTitle(title.replace(/^(?:\s*\[[^\]]*\])+/, '')),
    author,
    committer,
    signers,
    ...(reviews.length > 0 && { reviews }),
    authored,
    date: committed,
    messageIds: links,
    tips: merged.length > 0 ? merged : [commit.hash],
    isMerge: merged.length > 0,
    patchId: (files.at(-1)?.end ?? 0) > MAX_PATCH_ID_LINES ? null : patchId(files),
    ...fingerprintDiff(files),
  };
}
