// A mail's diff in the form that repair works on.
import type { Analysis } from '../../patch/analyse.ts';
import type { FileDiff, Hunk } from '../../patch/diff/model.ts';
import { withoutTopFolder } from '../../patch/diff/paths.ts';
import { isHunkHeader } from '../../patch/diff/unified-hunk.ts';
import { asLatin1, isSentAsUtf8 } from '../../patch/section.ts';
import { Unrepairable, type MailedHunk } from './model.ts';

export interface MailedFile {
  diff: FileDiff;
  /** The readings of each hunk, the most literal first. */
  hunks: MailedHunk[][];
  /** A binary patch as it was sent. */
  data: string[];
}

export interface MailedPatch {
  files: MailedFile[];
  /** The longest line that a mailer could have wrapped and did not. */
  width: number;
}

const HEADER = /^@@ -(\d+)(?:,(\d+))? \+\d+(?:,(\d+))? @@/;

function recounted(hunk: MailedHunk): MailedHunk {
  const count = (other: string) => hunk.lines.filter((line) => line[0] === ' ' || line[0] === other).length;
  return { ...hunk, oldCount: count('-'), newCount: count('+') };
}

/** In flowed text a blank context line ends in a space, so the next line is joined on to it. */
function unflowed(hunk: MailedHunk): MailedHunk[] {
  const lines = hunk.lines.flatMap((line) => {
    const blanks = /^ {1,3}(?=[+-])/.exec(line)?.[0] ?? '';
    return [...blanks.split(''), line.slice(blanks.length)];
  });
  return lines.length > hunk.lines.length ? [{ ...hunk, lines }] : [];
}

/** A path that was cut at the margin is read with a space in it, or without its end. */
function withWholePath(diff: FileDiff, diffLines: string[]): FileDiff {
  const marker = diffLines.findIndex((line) => line.startsWith(diff.change === 'deleted' ? '--- ' : '+++ '));
  const [head = '', tail = '', next = ''] = diffLines.slice(marker, marker + 3);
  const isCut =
    diff.gitHeader &&
    /^... [ab]\/[^\s"]+$/.test(head) &&
    /^\S+$/.test(tail) &&
    /^(?:@@ -|\+\+\+ )/.test(next) &&
    diffLines[0]?.length === head.length;
  return isCut ? { ...diff, path: withoutTopFolder(head + tail) } : diff;
}

function splitHunks(lines: string[]): MailedHunk[] {
  const hunks: MailedHunk[] = [];
  for (const line of lines) {
    const header = HEADER.exec(line);
    if (!header) hunks.at(-1)?.lines.push(line);
    else
      hunks.push({
        oldStart: Number(header[1]),
        oldCount: Number(header[2] ?? 1),
        newCount: Number(header[3] ?? 1),
        lines: [],
      });
  }
  return hunks;
}

function readingsOf(diff: FileDiff, text: string[], toBytes: (line: string) => string): MailedHunk[][] {
  const literal = splitHunks(text.map(toBytes));
  const parse = (hunk: Hunk): MailedHunk => ({ ...hunk, lines: hunk.lines.map(toBytes) });
  const parsed = diff.hunks.map(parse);
  if (literal.length !== parsed.length)
    return (literal.length > parsed.length ? literal : parsed).map((hunk) => [hunk]);
  return parsed.map((hunk, at) => {
    const asSent = literal[at] ?? hunk;
    // Counts that were edited by hand are wrong; those of a diff that was cut short are right.
    const asCounted = diff.damage.includes('malformed') ? [recounted(hunk)] : [];
    return [
      ...(diff.damage.includes('obfuscated') ? [hunk, asSent] : [asSent, hunk]),
      ...unflowed(asSent),
      ...asCounted,
    ];
  });
}

/** Takes the diffs from a mail, with every plausible reading of each hunk. */
export function readMailedPatch({ sections }: Analysis): MailedPatch {
  let width = 0;
  const files = sections.flatMap((section) => {
    if (section.files.length === 0) return [];
    const isUtf8 = isSentAsUtf8(section);
    const { lines, files: diffs } = isUtf8 ? section : asLatin1(section);
    if (lines.slice(0, diffs[0]?.start).some(isHunkHeader))
      throw new Unrepairable('expected a file header before the first hunk, but none can be read');
    const hasNbsp = diffs.some(({ damage }) => damage.includes('nbsp'));
    const toBytes = (line: string) => {
      const spaced = hasNbsp ? line.replaceAll('\u00a0', ' ') : line;
      return isUtf8 ? Buffer.from(spaced).toString('latin1') : spaced;
    };
    return diffs.map((diff, at) => {
      const text = lines.slice(diff.start, diffs[at + 1]?.start);
      for (const line of lines.slice(diff.start, diff.end))
        if (/\S \S/.test(line.slice(2)) && !/^(?:diff |--- |\+\+\+ )/.test(line))
          width = Math.max(width, line.length);
      const diffLines = lines.slice(diff.start, diff.end);
      if (diff.damage.includes('truncated') && diff.hunks.length === 0)
        throw new Unrepairable(`the diff of ${diff.path} is cut short`);
      if (diff.binary && !diffLines.includes('GIT binary patch'))
        throw new Unrepairable(`the mail does not hold the content of the binary file ${diff.path}`);
      const data = diff.binary ? diffLines.slice(diffLines.indexOf('GIT binary patch')) : [];
      return { diff: withWholePath(diff, diffLines), hunks: readingsOf(diff, text, toBytes), data };
    });
  });
  return { files, width };
}
