import { group } from 'd3-array';
import { diffArrays, structuredPatch } from 'diff';
import type { FileDiff } from './diff/model.ts';
import { baseName } from './diff/paths.ts';

/** With more differing lines than this, an interdiff is slow to compute and too long to be useful. */
const MAX_EDIT_LENGTH = 2000;
export const COMMIT_MESSAGE = 'Commit message';

/** One text of a patch: its message, or its diff of one file. */
export interface Part {
  name: string;
  lines: string[];
  /** What the header of a file's diff changes. It is absent if the diff is not git's, and so cannot tell. */
  header?: string[];
}

export interface InterdiffLine {
  text: string;
  /** The line's index in the earlier part, if it is in that part. */
  earlier?: number;
}

/** What differs between two versions of a part. A version is absent if only the other patch has the part. */
export interface PartChange {
  before: Part | undefined;
  after: Part | undefined;
  lines: InterdiffLine[];
}

const HEADER_CHANGE = /^(?:(?:old|new|new file|deleted file) mode|(?:rename|copy) from) /;
/** git abbreviates an id to at least this many digits. */
const BLOB_DIGITS = 7;

/** A file's diff without line numbers, which change whenever the base does. Its lines match those of `rowsOf`. */
export function comparablePart({ path, hunks, gitHeader, binary, newBlob }: FileDiff): Part {
  const content = binary && newBlob ? [`binary content ${newBlob.slice(0, BLOB_DIGITS)}`] : [];
  const changes = gitHeader?.map((line) => line.trimEnd()).filter((line) => HEADER_CHANGE.test(line));
  return {
    name: path,
    lines: hunks.flatMap(({ heading, lines }) => [`@@ ${heading}`.trimEnd(), ...lines]),
    ...(changes && { header: [...changes, ...content] }),
  };
}

function compareHeaders(before: Part | undefined, after: Part | undefined): InterdiffLine[] {
  if ([before, after].some((part) => part && !part.header)) return [];
  const [earlier, later] = [new Set(before?.header), new Set(after?.header)];
  return [
    ...[...earlier].flatMap((line) => (later.has(line) ? [] : { text: `-${line}` })),
    ...[...later].flatMap((line) => (earlier.has(line) ? [] : { text: `+${line}` })),
  ];
}

/** Pairs by path, and then by the file's own name, since a file can move or be mailed from another folder. */
function pairParts(earlier: Part[], later: Part[]): [Part | undefined, Part | undefined][] {
  const partners = new Map<Part, Part>();
  const left = new Set(earlier);
  for (const keyOf of [({ name }: Part) => name, ({ name }: Part) => baseName(name)]) {
    const byKey = group([...left].reverse(), keyOf);
    for (const after of later) {
      const before = partners.has(after) ? undefined : byKey.get(keyOf(after))?.pop();
      if (before && left.delete(before)) partners.set(after, before);
    }
  }
  // If each side has one part left, the file was renamed.
  const [unpaired, ...otherUnpaired] = later.filter((after) => !partners.has(after));
  const [dropped] = left;
  if (unpaired && dropped && otherUnpaired.length === 0 && left.size === 1 && left.delete(dropped))
    partners.set(unpaired, dropped);
  return [
    ...later.map((after): [Part | undefined, Part] => [partners.get(after), after]),
    ...[...left].map((before): [Part, undefined] => [before, undefined]),
  ];
}

function compareLines(before: string[], after: string[], maxEditLength: number): InterdiffLine[] | undefined {
  const join = (lines: string[]) => lines.map((line) => `${line}\n`).join('');
  const [earlierText, laterText] = [join(before), join(after)];
  if (earlierText === laterText) return [];
  if (maxEditLength <= 0) return undefined;
  const patch = structuredPatch('', '', earlierText, laterText, '', '', { context: 3, maxEditLength });
  return patch?.hunks.flatMap(({ oldStart, lines }, at) => {
    let earlier = oldStart - 1;
    const own = lines.map((text) => (text.startsWith('+') ? { text } : { text, earlier: earlier++ }));
    return at > 0 ? [{ text: '…' }, ...own] : own;
  });
}

/**
 * Compares two patches part by part, as `git range-diff` does: each line gets an extra sign in front, and `…`
 * marks omitted lines. Every part is in the result, without lines if it did not change.
 */
export function compareParts(earlier: Part[], later: Part[]): PartChange[] {
  let editsLeft = MAX_EDIT_LENGTH;
  return pairParts(earlier, later).map(([before, after]) => {
    const lines = compareLines(before?.lines ?? [], after?.lines ?? [], editsLeft);
    // Giving up costs time too, but one rewritten file should not hide the others.
    editsLeft -= lines?.filter(({ text }) => /^[+-]/.test(text)).length ?? MAX_EDIT_LENGTH / 2;
    const shown = lines ?? [{ text: '… too many lines differ to show them' }];
    return { before, after, lines: [...compareHeaders(before, after), ...shown] };
  });
}

/**
 * For each line of the earlier part, the indexes of the first and the last line that it has become in the later one.
 * A line that was only removed gets the line that follows. The result is empty if too many lines differ.
 */
export function followLines(before: Part, after: Part): [number, number][] {
  const changes = diffArrays(before.lines, after.lines, { maxEditLength: MAX_EDIT_LENGTH }) ?? [];
  let at = 0;
  return changes.flatMap(({ added, removed, value }, index) => {
    const start = at;
    if (!removed) at += value.length;
    if (added) return [];
    const next = changes[index + 1];
    const end = next?.added ? start + next.value.length - 1 : start;
    return value.map((_, offset): [number, number] =>
      removed ? [start, end] : [start + offset, start + offset],
    );
  });
}

export function isChanged({ before, after, lines }: PartChange): boolean {
  return lines.length > 0 || before?.name !== after?.name;
}

/** Names the part with "## ", and with a sign for a name that only one of the patches has. */
export function headingOf({ before, after }: PartChange): string[] {
  if (before?.name === after?.name) return [` ## ${after?.name}`];
  return [...(before ? [`-## ${before.name}`] : []), ...(after ? [`+## ${after.name}`] : [])];
}

/** The result is empty if nothing changed. */
export function interdiffText(changes: PartChange[]): string {
  return changes
    .filter(isChanged)
    .flatMap((change) => [...headingOf(change), ...change.lines.map(({ text }) => text)])
    .join('\n');
}
