import { greatest } from 'd3-array';
import type { Commit } from '../../git/commit.ts';
import type { FileDiff } from '../../patch/diff/model.ts';
import {
  COMMIT_MESSAGE,
  compareParts,
  interdiffText,
  type Part,
  type PartChange,
} from '../../patch/interdiff.ts';
import type { Patch } from '../../patch/patch.ts';
import { changeSimilarity, sketchOf } from '../../patch/similarity.ts';
import { parseTrailers } from '../../patch/trailers.ts';

export type Committed = Pick<Commit, 'message' | 'files'>;

const evenlySpaced = (line: string) => line.replace(/\s+/g, ' ').trimEnd();

/** Nearly every commit gains such trailers when it is applied, so they are no edit. */
function isRoutineTrailer(line: string): boolean {
  return parseTrailers([line]).some(
    ({ key, value }) =>
      key.endsWith('-by') ||
      ['Cc', 'Message-Id', 'Change-Id'].includes(key) ||
      (key === 'Link' && /@|%40/.test(value)),
  );
}

function messagePart(message: string[]): Part {
  const lines = message.map(evenlySpaced).filter((line) => line !== '' && !isRoutineTrailer(line));
  return { name: COMMIT_MESSAGE, lines };
}

/** Leaves out context, which changes even when a patch is merely applied to another tree. */
function filePart({ path, hunks }: FileDiff, ignoreWhitespace: boolean): Part {
  const changed = hunks.flatMap(({ lines }) => lines.filter((line) => line[0] === '+' || line[0] === '-'));
  return { name: path, lines: ignoreWhitespace ? changed.map(evenlySpaced) : changed };
}

/** A path that only starts from another folder is the same file, and goes by its name in the repository. */
function withCommittedPath(change: PartChange): PartChange {
  const [mailed, committed] = [`/${change.before?.name}`, `/${change.after?.name}`];
  const isSameFile =
    change.before && change.after && (mailed.endsWith(committed) || committed.endsWith(mailed));
  return isSameFile ? { ...change, before: change.after } : change;
}

/** Of a mail with several commits, the one that the commit was made from, or the whole if they were squashed. */
export function closestPart(whole: Patch, parts: Patch[], commit: Committed): Patch {
  if (parts.length === 0) return whole;
  const committed = sketchOf(commit.files);
  return greatest([...parts, whole], ({ files }) => changeSimilarity(sketchOf(files), committed)) ?? whole;
}

/** What differs between a patch and the commit that was made from it, in the message and in each file. */
export function describeEdits(patch: Patch, commit: Committed): string {
  const partsOf = ({ message, files }: Committed) => [
    messagePart(message),
    ...files.map((file) => filePart(file, patch.damage.length > 0)),
  ];
  return interdiffText(compareParts(partsOf(patch), partsOf(commit)).map(withCommittedPath));
}
