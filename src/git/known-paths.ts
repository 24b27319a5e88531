import { baseName } from '../patch/diff/paths.ts';

/** A diff of two copies of a file may name only the copy. */
const COPY_SUFFIX = /(?<=[^/])(?:[._-](?:orig|old|new|bak)|~)$/;
const MAX_DEPTH = 32;
/** Two projects seldom share a file name this long, so it counts in any folder. */
const DISTINCTIVE_NAME_LENGTH = 16;

export function withoutCopySuffix(path: string): string {
  return path.replace(COPY_SUFFIX, '');
}

/**
 * Adds a name for the two top folders of each path. A patch to an unknown file in folders that the project has
 * builds on work that the list never saw, so those folders count as a file of the project.
 */
export function withTopFolders(paths: string[]): string[] {
  const folders = paths
    .map((path) => path.split('/', 3))
    .flatMap(([a, b, rest]) => (rest ? `${a}:${b}:` : []));
  return [...new Set([...paths, ...folders])];
}

export const isTopFolders = (path: string) => path.endsWith(':');

/** The path, and what is left of it without each of its leading folders. */
function tailsOf(path: string): string[] {
  const parts = path.split('/').slice(-MAX_DEPTH);
  return parts.map((_, at) => parts.slice(at).join('/'));
}

/** The paths that a repository ever had. A patch may name one with more or fewer folders in front. */
export class KnownPaths {
  private readonly paths = new Set<string>();
  private readonly tails = new Set<string>();
  private readonly namesInFolders = new Set<string>();

  add(path: string): void {
    const tails = tailsOf(withoutCopySuffix(path));
    this.paths.add(tails[0] ?? '');
    for (const tail of tails) this.tails.add(tail);
    if (tails.length > 1) this.namesInFolders.add(baseName(path));
  }

  has(path: string): boolean {
    const tails = tailsOf(withoutCopySuffix(path));
    const name = tails.at(-1) ?? '';
    if (name.length >= DISTINCTIVE_NAME_LENGTH) return this.tails.has(name);
    // A name such as Makefile is in many folders of every project, so the one at the top stands for no deep one.
    const isCommonName = tails.length > 2 && this.namesInFolders.has(baseName(path));
    return (
      this.tails.has(tails[0] ?? '') ||
      tails.slice(0, isCommonName ? -1 : undefined).some((tail) => this.paths.has(tail))
    );
  }
}
