import { isAscii, isUtf8 } from 'node:buffer';
import { hasRedactedAddress, restoreAddresses } from '../mail/person.ts';
import { unflow, type Text } from '../mail/text.ts';
import { findDiffs } from './diff/find-diffs.ts';
import type { FileDiff } from './diff/model.ts';

/** A text part of a mail, with the diffs found in it. */
export interface Section extends Text {
  files: FileDiff[];
  /** Present if the part repeats the mail's patch for another branch. Its diffs are then not in `files`. */
  isVariant?: true;
}

/** pipermail also rewrites a device tree node such as `can@300 {` as `can at 300 {`. */
const SPELLED_NODE = /(\w) at ([0-9a-f][0-9a-f,]* \{)/;

function toSection({ part, bytes, lines }: Text): Section {
  return { part, bytes, lines, files: findDiffs(lines) };
}

/** Mailers label a body as flowed even if the patch in it is not, so the less damaged reading is used. */
function readFlowed(text: Text): Section {
  const unflowed = toSection(unflow(text));
  const asSent = toSection(text);
  const countUndamaged = ({ files }: Section) => files.filter(({ damage }) => damage.length === 0).length;
  const asSentIsBetter =
    countUndamaged(asSent) > countUndamaged(unflowed) ||
    asSent.files.length > unflowed.files.length ||
    // Prose reads better with the sender's line breaks, unless delsp=yes lets them fall inside words.
    (unflowed.files.length === 0 && !text.part.flowed?.deleteSpace) ||
    hasUnstuffedContext(asSent);
  return asSentIsBetter ? asSent : unflowed;
}

/** A mailer that flows text doubles each leading space, so a single one shows that the text is not flowed. */
function hasUnstuffedContext({ files }: Section): boolean {
  return files.some(
    ({ hunks, damage }) =>
      damage.length === 0 && hunks.some(({ lines }) => lines.some((line) => /^ [^ ]/.test(line))),
  );
}

function restoreAtSigns(file: FileDiff): void {
  let isObfuscated = false;
  for (const hunk of file.hunks) {
    hunk.lines = hunk.lines.map((line) => {
      const restored = restoreAddresses(line).replace(SPELLED_NODE, '$1@$2');
      isObfuscated ||= restored !== line || hasRedactedAddress(line);
      return restored;
    });
  }
  if (isObfuscated) file.damage.push('obfuscated');
}

/** Finds the diffs in a text part, and restores the "@" signs that a web archive rewrote in them. */
export function readSection(text: Text, fromWebArchive: boolean): Section {
  const section = text.part.flowed ? readFlowed(text) : toSection(text);
  if (fromWebArchive && !text.part.isRestored) section.files.forEach(restoreAtSigns);
  return section;
}

/** Whether encoding the lines as UTF-8 gives the bytes that git should get. */
export function isSentAsUtf8({ bytes, part }: Section): boolean {
  // Decoding replaces NULs, so the bytes differ.
  if (bytes.includes(0)) return false;
  return isAscii(bytes) || (/^(?:utf-?8|(?:us-)?ascii)$/i.test(part.charset ?? 'utf-8') && isUtf8(bytes));
}

/** Reads the section again with one character for each byte, because git never converts a diff's charset. */
export function asLatin1({ part, bytes, lines }: Section): Section {
  return toSection({ part, bytes, lines: bytes.toString('latin1').split('\n', lines.length) });
}

/** The lines from the first diff to the last. */
export function diffLines({ lines, files }: Section): string[] {
  return files.length === 0 ? [] : lines.slice(files[0]?.start, files.at(-1)?.end);
}

export function diffText(section: Section): string {
  return section.files.length === 0 ? '' : `${diffLines(section).join('\n')}\n`;
}

export function diffBytes(section: Section): Buffer {
  return isSentAsUtf8(section)
    ? Buffer.from(diffText(section))
    : Buffer.from(diffText(asLatin1(section)), 'latin1');
}

/** Concatenates arrays of lines. `Array.flat` does the same, but is ten times slower. */
export function joinLines(groups: string[][]): string[] {
  const lines: string[] = [];
  for (const group of groups) for (const line of group) lines.push(line);
  return lines;
}

/** Returns the lines that are outside the diffs. */
export function proseLines({ lines, files }: Section): string[] {
  if (files.length === 0) return lines;
  const starts = [0, ...files.map(({ end }) => end)];
  return joinLines(starts.map((start, at) => lines.slice(start, files[at]?.start)));
}

/**
 * Returns the paths and changed lines without white space, so that wrapping and indentation do not matter.
 */
function changedText({ files }: Section): string {
  const changed = ({ hunks }: FileDiff) =>
    hunks.flatMap(({ lines }) => lines.filter((line) => /^[+-]/.test(line)));
  return files
    .map((file) => file.path + changed(file).join(''))
    .join('')
    .replace(/\s+/g, '');
}

/** People who distrust their mailer send a diff both inline and attached. The attachment is kept. */
export function withoutRepeatedDiff(sections: Section[]): Section[] {
  const [body, ...others] = sections;
  if (!body?.files[0] || !others.some(({ files }) => files.length > 0)) return sections;
  const changes = changedText(body);
  if (!others.some((other) => changedText(other) === changes)) return sections;
  return [{ ...body, lines: body.lines.slice(0, body.files[0].start), files: [] }, ...others];
}
