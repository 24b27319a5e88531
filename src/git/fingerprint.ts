import { hash } from 'node:crypto';
import type { Person } from '../mail/person.ts';
import type { FileDiff } from '../patch/diff/model.ts';
import { patchId } from '../patch/diff/patch-id.ts';
import { baseName } from '../patch/diff/paths.ts';
import type { Patch } from '../patch/patch.ts';
import { hashLine, plainTitle, toLookupKeys, type Sketch } from '../patch/similarity.ts';
import type { Commit } from './commit.ts';

/** What is compared to tell whether a patch became a commit. */
export interface Fingerprint {
  title: string;
  author: Person;
  authored: number | null;
  /** When it was sent or committed. */
  date: number | null;
  /** A mail's own Message-ID, or those that a commit names. */
  messageIds: string[];
  patchId: string | null;
  /** Equal for the same changed lines in files of the same names. */
  change: string;
  lines: Sketch;
  context: Sketch;
  files: string[];
}

/** Most changes fit whole, so that two revisions which differ by a line can be told apart. */
export const LINES_KEPT = 256;
const CONTEXT_KEPT = 16;
const FILES_KEPT = 50;
const LINE_KEYS = 3;

function sketch(files: FileDiff[], signs: string, size: number): Sketch {
  const hashes = new Set<number | null>();
  for (const { lines } of files.flatMap(({ hunks }) => hunks))
    for (const line of lines) if (signs.includes(line.charAt(0))) hashes.add(hashLine(line));
  hashes.delete(null);
  return [
    ...Uint32Array.from(hashes as Set<number>)
      .sort()
      .subarray(0, size),
  ];
}

function digestOf({ path, oldPath, hunks, binary, newBlob, gitHeader }: FileDiff): string {
  const side = (sign: string) =>
    hunks
      .map(({ lines }) => lines.reduce((text, line) => (line[0] === sign ? text + line.slice(1) : text), ''))
      .join('')
      .replace(/\s+/g, '');
  const mode = gitHeader?.find((line) => line.startsWith('new mode'));
  const identity = [baseName(oldPath ?? ''), baseName(path), binary ? newBlob?.slice(0, 7) : '', mode];
  return hash('sha1', [...identity, side('-'), side('+')].join('\n'));
}

function ofDiff(files: FileDiff[]) {
  return {
    change: hash('sha1', files.map(digestOf).sort().join(), 'base64').slice(0, 16),
    lines: sketch(files, '+-', LINES_KEPT),
    context: sketch(files, ' ', CONTEXT_KEPT),
    files: files
      .map(({ path }) => path)
      .sort((a, b) => (baseName(a) < baseName(b) ? -1 : 1))
      .slice(0, FILES_KEPT),
  };
}

export function fingerprintPatch(patch: Patch, messageId: string, sent: Date | null): Fingerprint {
  return {
    title: plainTitle(patch.subject.title.slice(0, 1000)),
    author: patch.author,
    authored: patch.date?.getTime() ?? null,
    date: sent?.getTime() ?? null,
    messageIds: [messageId],
    patchId: patch.patchId,
    ...ofDiff(patch.files),
  };
}

export function fingerprintCommit({ title, author, authored, committed, links, files }: Commit): Fingerprint {
  return {
    // `git am` drops bracketed tags, and other tools leave them.
    title: plainTitle(title.replace(/^(?:\s*\[[^\]]*\])+/, '')),
    author,
    authored,
    date: committed,
    messageIds: links,
    patchId: patchId(files),
    ...ofDiff(files),
  };
}

/** Only a patch and a commit that share one of these are compared. */
export function keysOf({ title, authored, messageIds, change, lines, files }: Fingerprint): number[] {
  if (files.length === 0) return [];
  return toLookupKeys([
    `change ${change}`,
    title && `title ${title}`,
    authored !== null && `authored ${authored}`,
    ...messageIds.map((id) => `mail ${id}`),
    ...lines.slice(0, LINE_KEYS).map((line) => `line ${line} ${baseName(files[0] ?? '')}`),
  ]);
}
