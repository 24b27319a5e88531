import type { FileDiff } from './diff/model.ts';
import { gitHeaderOf } from './diff/patch-id.ts';
import { asLatin1, diffBytes, isSentAsUtf8, type Section } from './section.ts';

/** git refuses context diffs, and strips a real folder from the paths of Subversion and CVS. */
const MISREAD_BY_GIT = /^(?:\*{15}|RCS file: |--- .*\s\((?:revision \d+|nonexistent)\))/i;

function asGitDiff(file: FileDiff): string[] {
  const hunks = file.hunks.flatMap(({ oldStart, oldCount, newStart, newCount, heading, lines }) => [
    `@@ -${oldStart},${oldCount} +${newStart},${newCount} @@ ${heading}`.trimEnd(),
    ...lines,
  ]);
  return [...gitHeaderOf(file), ...hunks];
}

/**
 * Returns the diff as sent, or converted to git's format if git would misread it. A damaged diff is never
 * converted.
 */
export function applicableDiff(section: Section): Buffer {
  const encoding = isSentAsUtf8(section) ? 'utf8' : 'latin1';
  const { lines, files } = encoding === 'utf8' ? section : asLatin1(section);
  const isMisread = ({ gitHeader, start, end }: FileDiff) =>
    !gitHeader && lines.slice(start, end).some((line) => MISREAD_BY_GIT.test(line));
  if (!files.some(isMisread) || files.some(({ damage, binary }) => damage.length > 0 || binary))
    return diffBytes(section);
  return Buffer.from(`${files.flatMap(asGitDiff).join('\n')}\n`, encoding);
}
