import { readContextHunk } from './context-hunk.ts';
import { mayStartFileHeader, readFileHeader } from './file-header.ts';
import type { FileDiff } from './model.ts';
import { rebuildRefilledHeader } from './refilled-header.ts';
import { undoHtmlSpacing } from './respaced.ts';
import { readUnifiedHunk } from './unified-hunk.ts';

function readFileDiff(lines: string[], start: number): FileDiff | null {
  const header = readFileHeader(lines, start);
  if (!header) return null;
  const { path, oldPath, change, binary, oldBlob, newBlob, gitHeader } = header.value;
  const file: FileDiff = {
    path,
    oldPath,
    change,
    binary,
    oldBlob,
    newBlob,
    gitHeader,
    hunks: [],
    added: 0,
    removed: 0,
    damage: header.damage,
    start,
    end: header.end,
  };
  for (let hunk; (hunk = readUnifiedHunk(lines, file.end) ?? readContextHunk(lines, file.end));) {
    file.hunks.push(hunk.value);
    file.end = hunk.end;
    for (const kind of hunk.damage) file.damage.push(kind);
    for (const line of hunk.value.lines) {
      if (line[0] === '+') file.added++;
      else if (line[0] === '-') file.removed++;
    }
  }
  if (file.damage.length > 1) file.damage = [...new Set(file.damage)];
  return file.hunks.length > 0 || file.gitHeader || file.binary ? file : null;
}

function readRefilledDiff(lines: string[], start: number): FileDiff | null {
  const header = rebuildRefilledHeader(lines, start);
  if (!header) return null;
  let next = header.end;
  while (next < lines.length && !lines[next]?.startsWith('diff --git')) next++;
  const file = readFileDiff([...header.value, ...lines.slice(header.end, next)], 0);
  if (!file?.hunks.length) return null;
  // The lines were cut at the next file, which must not look like the end of the mail.
  const damage = file.damage.filter(
    (kind) => kind !== 'wrapped' && (kind !== 'truncated' || next === lines.length),
  );
  const end = header.end + file.end - header.value.length;
  return { ...file, start, end, damage: [...header.damage, ...damage] };
}

function readDiffs(lines: string[]): FileDiff[] {
  const files: FileDiff[] = [];
  for (let at = 0; at < lines.length;) {
    if (!mayStartFileHeader(lines[at] ?? '')) {
      at++;
      continue;
    }
    let file = readFileDiff(lines, at);
    if (!file || (file.hunks.length === 0 && file.damage.length > 0))
      file = readRefilledDiff(lines, at) ?? file;
    if (file) files.push(file);
    at = file?.end ?? at + 1;
  }
  return files;
}

/**
 * Finds each file's diff in a text. Quoted diffs do not count, since their lines start with `>`. The
 * `diff` package cannot do this: it throws on a hunk that mail has damaged.
 */
export function findDiffs(lines: string[]): FileDiff[] {
  const respaced = undoHtmlSpacing(lines);
  if (!respaced) return readDiffs(lines);
  const { origins, damage } = respaced;
  return readDiffs(respaced.lines).map((file) => ({
    ...file,
    start: origins[file.start] ?? 0,
    end: (origins[file.end - 1] ?? 0) + 1,
    damage: [...new Set([...damage, ...file.damage])],
  }));
}
