import type { FileDiff } from './diff/model.ts';
import { gitHeaderOf } from './diff/patch-id.ts';
import { pathOnGitLine, pathOnOldOrNewLine, quotePath } from './diff/paths.ts';
import { asLatin1, diffBytes, isSentAsUtf8, type Section } from './section.ts';

const MAX_GIT_LINE = 2000;
/** git refuses context diffs, and strips a real folder from the paths of Subversion and CVS. */
const MISREAD_BY_GIT = /^(?:\*{15}|RCS file: |--- .*\s\((?:revision \d+|nonexistent)\))/i;

/** A top folder that names the source tree, which git is right to strip. */
const TREE_FOLDER = /^(?:linux[^/]*|[^/]*\d\.\d[^/]*)\//;

/** Whether git would strip a real folder from a plain diff, since its paths have no `a/` and `b/`. */
function losesFolder({ path }: FileDiff, lines: string[]): boolean {
  const newLine = lines.find((line) => line.startsWith('+++ ')) ?? '';
  return path.includes('/') && pathOnOldOrNewLine(newLine) === path && !TREE_FOLDER.test(path);
}

/** Returns the header of a `git diff --no-prefix` with `a/` and `b/`, or null for any other diff. */
function prefixedHeader({ gitHeader, path, oldPath, damage }: FileDiff): string[] | null {
  const [gitLine, ...fields] = gitHeader ?? [];
  if (gitLine === undefined || damage.length > 0) return null;
  const isBareMove = oldPath !== null && gitLine === `diff --git ${quotePath(oldPath)} ${quotePath(path)}`;
  if (pathOnGitLine(gitLine).prefixed && !isBareMove) return null;
  const withPrefix = (line: string) =>
    line.replace(/^(--- "?)(?!\/dev\/null)/, '$1a/').replace(/^(\+\+\+ "?)(?!\/dev\/null)/, '$1b/');
  // A quoted path is taken from the line itself, whose octal escapes are the bytes of the name.
  const quoted = /^diff --git "(.*)" "(.*)"$/.exec(gitLine.slice(0, MAX_GIT_LINE));
  const pair = quoted
    ? `"a/${quoted[1]}" "b/${quoted[2]}"`
    : `${quotePath(`a/${oldPath ?? path}`)} ${quotePath(`b/${path}`)}`;
  return [`diff --git ${pair}`, ...fields.map(withPrefix)];
}

function withPrefixes(lines: string[], files: FileDiff[]): string[] {
  const prefixed = [...lines];
  for (const file of files) prefixedHeader(file)?.forEach((line, at) => (prefixed[file.start + at] = line));
  return prefixed.slice(files[0]?.start, files.at(-1)?.end);
}

function asGitDiff(file: FileDiff): string[] {
  const hunks = file.hunks.flatMap(({ oldStart, oldCount, newStart, newCount, heading, lines }) => [
    `@@ -${oldStart},${oldCount} +${newStart},${newCount} @@ ${heading}`.trimEnd(),
    ...lines,
  ]);
  return [...(prefixedHeader(file) ?? gitHeaderOf(file)), ...hunks];
}

/**
 * Returns the diff as sent, or converted to git's format if git would misread it. A damaged diff is never
 * converted.
 */
export function applicableDiff(section: Section): Buffer {
  const encoding = isSentAsUtf8(section) ? 'utf8' : 'latin1';
  const { lines, files } = encoding === 'utf8' ? section : asLatin1(section);
  const isMisread = (file: FileDiff) => {
    const own = file.gitHeader ? [] : lines.slice(file.start, file.end);
    return own.some((line) => MISREAD_BY_GIT.test(line)) || losesFolder(file, own);
  };
  const toBytes = (converted: string[]) => Buffer.from(`${converted.join('\n')}\n`, encoding);
  if (files.some(isMisread) && !files.some(({ damage, binary }) => damage.length > 0 || binary))
    return toBytes(files.flatMap(asGitDiff));
  return files.some(prefixedHeader) ? toBytes(withPrefixes(lines, files)) : diffBytes(section);
}
