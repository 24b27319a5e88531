import type { Damage, FileHeader, Parsed } from './model.ts';
import {
  DEV_NULL,
  pathOnGitLine,
  pathOnOldOrNewLine,
  projectPath,
  unquotePath,
  withoutTopFolder,
} from './paths.ts';

const HEADER_START = /^(?:---|\*\*\* |diff |Index: |=====)/;
const GIT_FIELD =
  /^(old mode|new mode|deleted file mode|new file mode|copy from|copy to|rename from|rename to|rename old|rename new|similarity index|dissimilarity index|index) (.*)/;
/** Subversion, CVS, quilt, Mercurial and diff itself write these lines above `---`. */
const TOOL_HEADER = /^(?:Index: |={20}|RCS file: |retrieving revision |diff -|diff \S+ \S+$)/;
/** The start of an empty file's id, in SHA-1 and in SHA-256. */
const EMPTY_BLOB = /^(?:e69d|473a)/;
const MAX_TOOL_HEADER_LINES = 8;
/** The `---` and `+++` lines, even when wrapped, and the first `@@` lie within this many lines. */
const MAX_WRAPPED_HEADER_LINES = 7;
const BINARY_DATA = /^(?:(?:literal|delta) \d+|[A-Za-z][!-~]{5,65})\r?$/;

function startsOldAndNewLines(lines: string[], at: number): boolean {
  const line = lines[at] ?? '';
  return (
    (line.startsWith('--- ') && !!lines[at + 1]?.startsWith('+++ ')) ||
    (line.startsWith('*** ') && !!lines[at + 1]?.startsWith('--- ') && !!lines[at + 2]?.startsWith('*****'))
  );
}

/** Reads `---` and `+++`, either of which a mailer may have wrapped on to a second line. */
function readOldAndNewLines(lines: string[], start: number): Parsed<[string, string]> | null {
  if (startsOldAndNewLines(lines, start) && /^(?:@@|\*{5})/.test(lines[start + 2] ?? '')) {
    return { value: [lines[start] ?? '', lines[start + 1] ?? ''], end: start + 2, damage: [] };
  }
  if (!/^---(?: |$)/.test(lines[start] ?? '')) return null;
  const nearby = lines.slice(start, start + MAX_WRAPPED_HEADER_LINES);
  const plus = nearby.findIndex((line) => /^\+\+\+(?: |$)/.test(line));
  const hunk = nearby.findIndex((line) => line.startsWith('@@ -'));
  const startsAnotherHeader = (line: string, at: number) => at > 0 && /^(?:--- |diff |Index: )/.test(line);
  if (plus < 1 || hunk <= plus || nearby.slice(0, hunk).some(startsAnotherHeader)) return null;
  return {
    value: [nearby.slice(0, plus).join(' '), nearby.slice(plus, hunk).join(' ')],
    end: start + hunk,
    damage: ['wrapped'],
  };
}

function skipBinaryData(lines: string[], start: number): number {
  let end = start;
  // Each of the two blocks, forward and reverse, ends with a blank line.
  while (/^(?:literal|delta) \d/.test(lines[end] ?? '')) {
    while (BINARY_DATA.test(lines[end] ?? '')) end++;
    if (lines[end] !== '') break;
    end++;
  }
  return end;
}

function readGitHeader(lines: string[], start: number): Parsed<FileHeader> | null {
  const damage: Damage[] = [];
  const isField = (at: number) => GIT_FIELD.test(lines[at] ?? '') || !!lines[at]?.startsWith('--- ');
  const wrappedLines = [0, 1, 2].find((extra) => isField(start + 1 + extra));
  if (
    wrappedLines === undefined ||
    lines.slice(start + 1, start + 1 + wrappedLines).some((line) => line.startsWith('diff '))
  )
    return null;
  if (wrappedLines > 0) damage.push('wrapped');
  let end = start + 1 + wrappedLines;
  const gitHeader = [
    lines
      .slice(start, end)
      .map((line) => line.trim())
      .join(' '),
  ];

  const fields = new Map<string, string>();
  for (let field; (field = GIT_FIELD.exec(lines[end] ?? '')); end++) {
    fields.set(field[1] ?? '', field[2] ?? '');
    gitHeader.push(field[0]);
  }
  const oldAndNew = readOldAndNewLines(lines, end);
  const binary = /^(?:GIT binary patch|Binary files )/.test(lines[end] ?? '');
  if (binary) {
    const dataStart = end + 1;
    end = skipBinaryData(lines, dataStart);
    const isTruncated =
      lines[dataStart - 1] === 'GIT binary patch' && !lines.slice(dataStart, end).includes('');
    if (isTruncated) damage.push('truncated');
  }
  if (oldAndNew) {
    gitHeader.push(...oldAndNew.value);
    damage.push(...oldAndNew.damage);
    end = oldAndNew.end;
  }

  const fromGitLine = pathOnGitLine(gitHeader[0] ?? '');
  const [oldLinePath, newLinePath] = oldAndNew?.value.map(pathOnOldOrNewLine) ?? [];
  const linePath = newLinePath === DEV_NULL ? oldLinePath : newLinePath;
  const source = fields.get('rename from') ?? fields.get('rename old') ?? fields.get('copy from');
  const target = fields.get('rename to') ?? fields.get('rename new') ?? fields.get('copy to');
  const [, oldBlob = null, newBlob = null] =
    /^([0-9a-f]+)\.\.([0-9a-f]+)/.exec(fields.get('index') ?? '') ?? [];

  let change: FileHeader['change'] = 'modified';
  if (source !== undefined) change = fields.has('copy from') ? 'copied' : 'renamed';
  if (fields.has('new file mode') || oldLinePath === DEV_NULL) change = 'added';
  if (fields.has('deleted file mode') || newLinePath === DEV_NULL) change = 'deleted';
  // A header that names a changed blob, or has no fields at all, must be followed by hunks.
  const hasNewContent = newBlob !== null && !(change === 'added' && EMPTY_BLOB.test(newBlob));
  const expectsHunks = change !== 'deleted' && (hasNewContent || fields.size === 0);
  if (!oldAndNew && !binary && expectsHunks) damage.push('truncated');

  const pathInProject = linePath && fromGitLine.prefixed ? withoutTopFolder(linePath) : linePath;
  const path = target === undefined ? pathInProject || fromGitLine.path : unquotePath(target);
  const oldPath = source === undefined ? null : unquotePath(source);
  return { value: { path, oldPath, change, binary, oldBlob, newBlob, gitHeader }, end, damage };
}

function readPlainHeader(lines: string[], start: number): Parsed<FileHeader> | null {
  let at = start;
  let indexPath: string | null = null;
  for (; at < start + MAX_TOOL_HEADER_LINES && TOOL_HEADER.test(lines[at] ?? ''); at++) {
    const line = lines[at] ?? '';
    if (line.startsWith('diff --git ')) return null;
    if (!line.startsWith('Index: ')) continue;
    if (indexPath !== null) return null;
    indexPath = line.slice('Index: '.length).trim();
  }
  const header = { oldPath: null, binary: false, oldBlob: null, newBlob: null, gitHeader: null };
  if (indexPath !== null && lines[at]?.startsWith('Cannot display: file marked as a binary')) {
    const end = at + (lines[at + 1]?.startsWith('svn:mime-type') ? 2 : 1);
    return { value: { ...header, path: indexPath, change: 'modified', binary: true }, end, damage: [] };
  }
  const oldAndNew = readOldAndNewLines(lines, at);
  if (!oldAndNew) return null;

  const [oldLine, newLine] = oldAndNew.value;
  const isAbsent = (line: string) =>
    /^... \/dev\/null|\((?:revision 0|nonexistent)\)|\s19(?:70-01-01|69-12-31) |Jan 01 00:00:00 1970/.test(
      line,
    );
  const change = isAbsent(oldLine) ? 'added' : isAbsent(newLine) ? 'deleted' : 'modified';
  // quilt's Index line includes the tree's own folder, so it is not used. Unlike quilt, Subversion
  // adds a revision in brackets, and CVS writes more header lines.
  const isQuilt = at - start === 2 && !/\)\s*$/.test(newLine);
  const path = projectPath(
    pathOnOldOrNewLine(oldLine),
    pathOnOldOrNewLine(newLine),
    isQuilt ? null : indexPath,
  );
  // Older CVS gives the folder on the Index line alone.
  const isCvs = lines.slice(start, at).some((line) => line.startsWith('RCS file: '));
  return { ...oldAndNew, value: { ...header, path: (isCvs && indexPath) || path, change } };
}

/** Most lines that are asked about are quoted or blank, and need no pattern. */
export function mayStartFileHeader(line: string): boolean {
  return line !== '' && line[0] !== '>' && HEADER_START.test(line);
}

/** Reads the header of one file's diff, if one starts at this line. */
export function readFileHeader(lines: string[], start: number): Parsed<FileHeader> | null {
  const line = lines[start] ?? '';
  if (!mayStartFileHeader(line)) return null;
  return line.startsWith('diff --git') ? readGitHeader(lines, start) : readPlainHeader(lines, start);
}
