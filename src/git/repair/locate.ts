// Finds the files that a mailed diff is about in one commit's tree.
import { baseName, isSameFile } from '../../patch/diff/paths.ts';
import { GitError } from '../process.ts';
import type { Repository, TreeEntry } from '../repository.ts';
import type { MailedFile, MailedPatch } from './mailed.ts';
import { Ambiguous, MAX_CHOICES_SHOWN, Unrepairable, type Alignment } from './model.ts';
import { placeHunks } from './place.ts';

export interface LocatedFile {
  mailed: MailedFile;
  /** The path before the patch, or null for a new file. */
  oldPath: string | null;
  path: string;
  blob: string | null;
  /** Whether the file was taken from the blob that the diff names, which is not the one in the tree. */
  isOffTree: boolean;
  content: Buffer;
  lines: string[];
  alignments: Alignment[];
}

export interface Base {
  repository: Repository;
  tree: TreeEntry[];
  /** Whether the blob that an `index` line names is preferred to the one in the tree. */
  prefersBlobs: boolean;
  /** The folder that the diff's paths start from, when the user gives it. */
  directory: string | undefined;
  /** Paths that the patch is known to have changed. */
  knownPaths: string[];
}

const MAX_FILE_BYTES = 20_000_000;
const MAX_FILES_OF_ONE_NAME = 500;

function splitLines(content: Buffer): string[] {
  const lines = content.toString('latin1').split('\n');
  return lines.at(-1) === '' ? lines.slice(0, -1) : lines;
}

/** Keeps the items that pass a test, or all of them if none does. */
function preferring<T>(all: T[], isBetter: (each: T) => boolean): T[] {
  return all.some(isBetter) ? all.filter(isBetter) : all;
}

async function readBlobs(
  repository: Repository,
  path: string,
  blobs: string[],
): Promise<Map<string, Buffer>> {
  const contents = new Map<string, Buffer>();
  const lacking = () => new Unrepairable(`the repository lacks the content of ${path}`);
  try {
    for await (const { name, size, content } of repository.readObjects([...new Set(blobs)], MAX_FILE_BYTES)) {
      if (!content) throw lacking();
      if (size > MAX_FILE_BYTES) throw new Unrepairable(`${path} is over ${MAX_FILE_BYTES / 1e6} MB`);
      contents.set(name, content);
    }
  } catch (error) {
    throw error instanceof GitError ? lacking() : error;
  }
  return contents;
}

/** Whether a file of the tree is a version of a blob, and not just a file of the same name in a folder above. */
async function isVersionOf(repository: Repository, entry: TreeEntry, blob: string): Promise<boolean> {
  const contents = await readBlobs(repository, entry.path, [entry.blob, blob]);
  const [ours, theirs] = [entry.blob, blob].map(
    (name) => new Set(splitLines(contents.get(name) ?? Buffer.alloc(0))),
  );
  const shared = [...(ours ?? [])].filter((line) => theirs?.has(line));
  return 2 * shared.length > Math.max(ours?.size ?? 0, theirs?.size ?? 0);
}

async function locateOld(
  mailed: MailedFile,
  patch: MailedPatch,
  base: Base,
  hasFolders: boolean,
): Promise<LocatedFile> {
  const { oldPath, path, oldBlob } = mailed.diff;
  const named = base.directory ? `${base.directory}/${oldPath ?? path}` : (oldPath ?? path);
  const isExact = (entry: TreeEntry) => entry.path === named;
  let entries = base.tree.filter((entry) => isSameFile(entry.path, named));
  if (hasFolders || base.directory !== undefined) entries = preferring(entries, isExact);
  entries = preferring(entries, (entry) => base.knownPaths.includes(entry.path));
  entries = preferring(entries, (entry) => oldBlob !== null && entry.blob.startsWith(oldBlob));
  const original =
    base.prefersBlobs && oldBlob && entries.length <= 1
      ? await base.repository.resolve(oldBlob, 'blob')
      : null;
  const isOffTree =
    original !== null && original !== entries[0]?.blob && (entries.length === 1 || hasFolders);
  if (isOffTree) {
    const [entry] = entries;
    const isMeant =
      entry &&
      (entry.path.length >= named.length ||
        base.knownPaths.includes(entry.path) ||
        (await isVersionOf(base.repository, entry, original)));
    entries = [{ path: isMeant ? entry.path : named, blob: original }];
  }
  if (entries.length === 0) throw new Unrepairable(`there is no file ${named}`);
  if (entries.length > MAX_FILES_OF_ONE_NAME)
    throw new Ambiguous(`over ${MAX_FILES_OF_ONE_NAME} files are named ${named}`);

  const contents = await readBlobs(
    base.repository,
    named,
    entries.map(({ blob }) => blob),
  );
  const refusals: Unrepairable[] = [];
  const fitting = entries.flatMap((entry) => {
    const content = contents.get(entry.blob) ?? Buffer.alloc(0);
    const lines = splitLines(content);
    try {
      return { ...entry, content, lines, ...placeHunks(mailed.hunks, lines, patch.width) };
    } catch (error) {
      if (!(error instanceof Unrepairable)) throw error;
      error.message = `in ${entry.path}, ${error.message}`;
      refusals.push(error);
      return [];
    }
  });
  const [found, ...others] = preferring(fitting, ({ isAsStated }) => isAsStated);
  const ambiguity = refusals.find((refusal) => refusal instanceof Ambiguous);
  if (ambiguity && !found?.isAsStated) throw ambiguity;
  if (!found)
    throw refusals.length > 1
      ? new Unrepairable(`${refusals.length} files are named ${named}, and the diff does not fit any of them`)
      : refusals[0];
  if (others.length > 0) {
    const paths = [found, ...others].slice(0, MAX_CHOICES_SHOWN).map((each) => each.path);
    throw new Ambiguous(`${named} could be any of ${paths.join(', ')}; name its folder with --directory`);
  }
  return { ...found, mailed, oldPath: found.path, isOffTree };
}

/** Where a file goes that the tree does not have, going by how the paths of the others were completed. */
function newPath(named: string, base: Base, others: LocatedFile[], hasFolders: boolean): string {
  if (base.directory !== undefined) return base.directory ? `${base.directory}/${named}` : named;
  const known = base.knownPaths.filter(
    (path) => isSameFile(path, named) && !base.tree.some((entry) => entry.path === path),
  );
  if (known.length === 1 && known[0]) return known[0];
  const shifts = new Set(
    others.map(({ mailed: { diff }, oldPath }) => {
      const [given, real] = [diff.oldPath ?? diff.path, oldPath ?? ''];
      return real.length >= given.length
        ? `+${real.slice(0, -given.length)}`
        : `-${given.slice(0, -real.length)}`;
    }),
  );
  const [shift = '+'] = shifts;
  const isFlat = base.tree.every(({ path }) => path === baseName(path));
  if (shifts.size <= 1 && (hasFolders || isFlat)) {
    if (shift[0] === '+') return shift.slice(1) + named;
    if (named.startsWith(shift.slice(1))) return named.slice(shift.length - 1);
  }
  throw new Ambiguous(`nothing shows which folder the new file ${named} is in; name it with --directory`);
}

/** Finds each file of a patch in the base, and the place of each hunk in its file. */
export async function locateFiles(patch: MailedPatch, base: Base): Promise<LocatedFile[]> {
  const hasFolders = patch.files.some(({ diff }) => diff.path.includes('/'));
  const located = new Map<MailedFile, LocatedFile>();
  for (const mailed of patch.files)
    if (mailed.diff.change !== 'added') located.set(mailed, await locateOld(mailed, patch, base, hasFolders));
  const others = [...located.values()];
  return patch.files.map((mailed): LocatedFile => {
    const old = located.get(mailed);
    if (old && mailed.diff.oldPath === null) return old;
    const path = newPath(mailed.diff.path, base, others, hasFolders);
    if (old) return { ...old, path };
    if (base.tree.some((entry) => entry.path === path))
      throw new Unrepairable(`the new file ${path} exists already`);
    const { alignments } = placeHunks(mailed.hunks, [], patch.width);
    return {
      mailed,
      oldPath: null,
      path,
      blob: null,
      isOffTree: false,
      content: Buffer.alloc(0),
      lines: [],
      alignments,
    };
  });
}
