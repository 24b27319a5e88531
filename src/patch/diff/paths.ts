const ESCAPES: Record<string, string> = { a: '\x07', b: '\b', t: '\t', n: '\n', v: '\v', f: '\f', r: '\r' };
const QUOTED = /^"((?:[^"\\]|\\.)*)"/;
const TIMESTAMP =
  / (?:\d{4}[-/]\d\d[-/]\d\d |(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun) [A-Z]|\d\d? [A-Z][a-z]{2} \d{4} |\((?:revision|working copy|nonexistent|\.\.\.))/;
/** As in `ring-1.0/`, which debdiff writes on both sides. `python2.7/` and `v1.0/` are a project's own. */
const VERSIONED_FOLDER = /^[^/]+[-_](?:\d+\.\d|\d{6})[^/]*\//;
const MAX_PATH_LINE = 8192;
export const DEV_NULL = '/dev/null';

/** Undoes git's C-style quoting, whose octal escapes are UTF-8 bytes. */
export function unquotePath(text: string): string {
  const quoted = QUOTED.exec(text)?.[1];
  if (quoted === undefined) return text;
  return quoted.replace(/((?:\\[0-3][0-7]{2})+)|\\(.)/g, (_, octal?: string, escaped: string = '') =>
    octal
      ? Buffer.from(
          octal
            .slice(1)
            .split('\\')
            .map((digits) => Number.parseInt(digits, 8)),
        ).toString()
      : (ESCAPES[escaped] ?? escaped),
  );
}

/** The path on a `---`, `+++` or `***` line, without the date or revision after it. */
export function pathOnOldOrNewLine(line: string): string {
  const text = line.slice(4, MAX_PATH_LINE).trim();
  if (text.startsWith('"')) return unquotePath(text);
  return (text.split('\t')[0]?.split(TIMESTAMP)[0] ?? '').trim();
}

/** Applies git's C-style quoting if the path needs it. */
export function quotePath(path: string): string {
  const escaped = path.replace(/["\\]|[^ -\uffff]/g, (mark) =>
    mark < ' ' ? `\\${mark.charCodeAt(0).toString(8).padStart(3, '0')}` : `\\${mark}`,
  );
  return escaped === path ? path : `"${escaped}"`;
}

const IN_EVERY_PROJECT =
  /^(?:\..*|makefile|maintainers|readme|changelog|news|authors|credits|copying|license|todo|install|kconfig|configure)(?:\.\w+)?$/i;

/** Whether nearly every project has a file of this name, so that it tells none from another. */
export function isStockFile(path: string): boolean {
  return IN_EVERY_PROJECT.test(baseName(path));
}

export function baseName(path: string): string {
  return path.slice(path.lastIndexOf('/') + 1);
}

/** Whether two paths differ only by folders in front of one of them. */
export function isSameFile(a: string, b: string): boolean {
  return `/${a}`.endsWith(`/${b}`) || `/${b}`.endsWith(`/${a}`);
}

export function withoutTopFolder(path: string): string {
  return path.slice(path.indexOf('/') + 1);
}

/**
 * Reads the path on a `diff --git` line. The line usually names one file twice, so splitting it in the
 * middle works even if the path has spaces.
 */
export function pathOnGitLine(line: string): { path: string; prefixed: boolean } {
  const pair = line.slice('diff --git '.length, MAX_PATH_LINE).trim();
  const middle = pair.length >> 1;
  const gap = pair[middle] === ' ' ? middle : pair.lastIndexOf(' ');
  const before = unquotePath(pair.slice(0, gap));
  const after = unquotePath(pair.slice(gap + 1));
  const prefixed = before !== after;
  return { path: prefixed ? withoutTopFolder(after) : after, prefixed };
}

/**
 * The path inside the project for a plain diff. Its top folder is dropped when it names a copy of
 * the tree (`a/` and `b/`, `linux.orig/` and `linux/`), as `patch -p1` would drop it.
 */
export function projectPath(oldPath: string, newPath: string, indexPath: string | null): string {
  const top = (path: string) => path.slice(0, path.indexOf('/') + 1);
  const named = (newPath === DEV_NULL ? oldPath : newPath).replace(/^\.\//, '');
  const other = (newPath === DEV_NULL ? newPath : oldPath).replace(/^\.\//, '');
  // If the new side is a backup such as `a.c~`, the old side names the real file.
  const path = named.startsWith(other) && /^[.~_-]/.test(named.slice(other.length)) ? other : named;
  if (other === DEV_NULL) {
    const hasTreeFolder = /^[ab]\/|^[^/]*\d\.\d[^/]*\//.test(path) || indexPath === null;
    return hasTreeFolder ? withoutTopFolder(path) : path;
  }
  // Only the old side is a copy, as in `orig/src/a.c` against `src/a.c`.
  if (other.endsWith(`/${named}`)) return named;
  // Subversion and CVS name only folders of the project.
  const namesTree = /^[ab]\/$/.test(top(other)) || (indexPath === null && VERSIONED_FOLDER.test(top(other)));
  const hasTreeFolder = top(other) !== '' && (top(other) !== top(named) || namesTree);
  return hasTreeFolder ? withoutTopFolder(path) : path;
}
