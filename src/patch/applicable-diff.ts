import type { FileDiff } from './diff/model.ts';
import { gitHeaderOf } from './diff/patch-id.ts';
import { asLatin1, diffBytes, isSentAsUtf8, type Section } from './section.ts';

/** git refuses context diffs, and strips a real folder from the paths of Subversion and CVS. */
const FOREIGN_TO_GIT = /^(?:\*{15}|RCS file: |--- .*\s\((?:revision \d+|nonexistent)\))/i;

function asGitDiff(file: FileDiff): string[] {
  const hunks = file.hunks.flatMap(({ oldStart, oldCount, newStart, newCount, heading, lines }) => [
    `@@ -${oldStart},${oldCount} +${newStart},${newCount} @@ ${heading}`.trimEnd(),
    ...lines,
  ]);
  return [...gitHeaderOf(file), ...hunks];
}

/** The diff as sent, or in git's form where git would misread a sound one. Damage is left as it is. */
export function applicableDiff(section: Section): Buffer {
  const encoding = isSentAsUtf8(section) ? 'utf8' : 'latin1';
  const { lines, files } = encoding === 'utf8' ? section : asLatin1(section);
  const isForeign = ({ gitHeader, start, end }: FileDiff) =>
    !gitHeader && lines.slice(start, end).some((line) => FOREIGN_TO_GIT.test(line));
  if (!files.some(isForeign) || files.some(({ damage, binary }) => damage.length > 0 || binary))
    return diffBytes(section);
  return Buffer.from(`${files.flatMap(asGitDiff).join('\n')}\n`, encoding);
}
