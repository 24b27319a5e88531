// Applies patches as `git am` would, with no work tree. git runs in a scratch repository that borrows the objects of
// the linked one, so the settings, hooks and attributes of that one have no effect, and nothing is written to it.
import { mkdir, readFile, rm, writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { fillIndex } from './fill-index.ts';
import { GitError, type GitOptions } from './process.ts';
import { Repository } from './repository.ts';
import { withTemporaryFolder, writeBareRepository } from './temporary.ts';

/** A diff as git has read it. */
export interface ReadDiff {
  file: string;
  /** The paths that it reads, once for each time that it does. */
  sources: string[];
  /** Why git refuses it on any commit, or null. */
  fault: string | null;
}

export interface ApplyFailure {
  /** The place of the first diff that did not apply. */
  at: number;
  /** The file that git names, if it names one. */
  path: string | null;
  message: string;
}

/** git holds every file of a diff in memory, and a short diff can copy or inflate a file many times. */
const MAX_SOURCE_BYTES = 256 * 2 ** 20;
const ALLOCATION_LIMIT = { GIT_ALLOC_LIMIT: String(MAX_SOURCE_BYTES) };
const SEARCHED_LINES = /^error: while searching for:$[^]*(?=^error: patch failed: )/m;
const FAILED_PATH =
  /^error: (?:patch failed: (.*):\d+|(.*?): (?:patch does not apply|does not exist in index|already exists in index|wrong type))$/m;

/** Returns git's message, and throws again anything but a refusal. */
function refusalOf(error: unknown): string {
  if (error instanceof GitError && !/^cannot run|No space left/.test(error.message)) return error.message;
  throw error;
}

export class Scratch {
  /** Reads the objects of the linked repository and those that applying made. It has no refs, so name commits by id. */
  readonly repository: Repository;
  private files = 0;

  constructor(
    private readonly folder: string,
    private readonly signal: AbortSignal | undefined,
  ) {
    this.repository = new Repository(folder);
  }

  private async git(args: string[], options: GitOptions = {}): Promise<string> {
    return (await this.repository.run(args, { ...options, signal: this.signal })).toString();
  }

  /** Runs git without the borrowed objects, since it would touch the file of each one that it was about to write. */
  private write(args: string[]): Promise<string> {
    return this.git(args, { env: { GIT_OBJECT_DIRECTORY: 'written', ...ALLOCATION_LIMIT } });
  }

  private async inspect(file: string): Promise<ReadDiff> {
    try {
      return { file, sources: await this.listPaths([file], ['--reverse']), fault: null };
    } catch (error) {
      return { file, sources: [], fault: refusalOf(error) };
    }
  }

  private async listPaths(files: string[], options: string[] = []): Promise<string[]> {
    const entries = await this.write(['apply', '--numstat', '-z', ...options, ...files]);
    return entries.split('\0').flatMap((entry) => /^\S+\t\S+\t(.+)/s.exec(entry)?.[1] ?? []);
  }

  /** Every path that these diffs read or write. */
  async pathsOf(diffs: ReadDiff[]): Promise<string[]> {
    const files = diffs.flatMap(({ file, fault }) => (fault === null ? file : []));
    const written = files.length > 0 ? await this.listPaths(files) : [];
    return [...new Set([...diffs.flatMap(({ sources }) => sources), ...written])];
  }

  async readDiff(diff: Buffer): Promise<ReadDiff> {
    const file = `diff-${this.files++}`;
    await writeFile(join(this.folder, file), diff);
    return this.inspect(file);
  }

  /** Takes the diff out of each mail of an mbox, with the commands that `git am` uses. */
  async readMbox(mbox: Buffer): Promise<ReadDiff[]> {
    const folder = `mails-${this.files++}`;
    await mkdir(join(this.folder, folder));
    const count = Number(await this.git(['mailsplit', '-b', '-d9', `-o${folder}`], { input: [mbox] }));
    const diffs: ReadDiff[] = [];
    for (let number = 1; number <= count; number++) {
      const mail = `${folder}/${String(number).padStart(9, '0')}`;
      const [message, file] = [`${folder}/message`, `${mail}.diff`];
      const input = [await readFile(join(this.folder, mail))];
      const fault = await this.git(['mailinfo', message, file], { input }).then(
        async () =>
          (await readFile(join(this.folder, message))).includes(0) ? 'its message holds a NUL byte' : null,
        refusalOf,
      );
      diffs.push(fault === null ? await this.inspect(file) : { file, sources: [], fault });
    }
    return diffs;
  }

  /** The blob that each `COMMIT:PATH` or abbreviated id names, or null. */
  async findBlobs(names: string[]): Promise<({ id: string; size: number } | null)[]> {
    const input = [names.map((name) => `${name.includes('\n') ? '-' : name}\n`).join('')];
    const lines = (await this.git(['cat-file', '--batch-check'], { input })).split('\n');
    return names.map((_, at) => {
      const [, id, size] = /^([0-9a-f]+) blob (\d+)$/.exec(lines[at] ?? '') ?? [];
      return id ? { id, size: Number(size) } : null;
    });
  }

  private async copySources(commit: string, diffs: ReadDiff[]): Promise<void> {
    // git dies at a name that starts with a dot and a slash, and refuses such a path in a diff.
    const paths = diffs.flatMap(({ sources }) => sources).filter((path) => !/^\.\.?\//.test(path));
    const blobs = (await this.findBlobs(paths.map((path) => `${commit}:${path}`))).flatMap(
      (blob) => blob ?? [],
    );
    const bytes = blobs.reduce((sum, { size }) => sum + size, 0);
    if (bytes > MAX_SOURCE_BYTES)
      throw new GitError(`expected files of at most ${MAX_SOURCE_BYTES} bytes in all, got ${bytes}`);
    if (blobs.length === 0) return;
    const input = [blobs.map(({ id }) => `${id}\n`).join('')];
    await this.git(['pack-objects', '--quiet', '--window=0', '--threads=1', 'written/pack/pack'], { input });
  }

  /**
   * Starts afresh from a commit or tree, given by its full id. Returns null if every diff has applied. With `paths`,
   * which are all that the diffs touch, it is quicker, but leaves no tree to write.
   */
  async apply(commit: string, diffs: ReadDiff[], paths?: string[]): Promise<ApplyFailure | null> {
    if (!/^[0-9a-f]{40,64}$/.test(commit)) throw new Error(`expected a full object id, got "${commit}"`);
    const faulty = diffs.findIndex(({ fault }) => fault !== null);
    if (faulty >= 0) return { at: faulty, path: null, message: diffs[faulty]?.fault ?? '' };
    try {
      await rm(join(this.folder, 'index'), { force: true });
      await fillIndex((args, options) => this.git(args, options), commit, paths);
      await this.copySources(commit, diffs);
      // git finishes each file of its command line before it reads the next, as `git am` does each mail.
      const files = diffs.map(({ file }) => file);
      if (files.length > 0)
        await this.write(['apply', '--cached', '--verbose', '--whitespace=nowarn', ...files]);
      return null;
    } catch (error) {
      // The verbose output quotes the lines that git looked for, which must not be taken for its own.
      const output = refusalOf(error).replace(SEARCHED_LINES, '');
      let applied = output.match(/^Applied patch /gm)?.length ?? 0;
      const at = Math.max(
        0,
        diffs.findIndex(({ sources }) => (applied -= sources.length) < 0),
      );
      const message = output.match(/^(?:error|fatal): .*/gm)?.join('\n') ?? output;
      // A partial clone may lack the file, which says nothing about the diff.
      if (/^error: failed to read /m.test(message)) return { at, path: null, message };
      const [, withLine, alone] = FAILED_PATH.exec(message) ?? [];
      return { at, path: withLine ?? alone ?? null, message };
    }
  }

  /** Whether the changes from the second blob to each of the others merge without a conflict. */
  async mergeBlobs(...blobs: [ours: string, base: string, theirs: string]): Promise<boolean> {
    try {
      const files: string[] = [];
      for (const blob of blobs)
        files.push((await this.git(['unpack-file', blob], { env: ALLOCATION_LIMIT })).trim());
      await this.git(['merge-file', '--quiet', ...files]);
      return true;
    } catch (error) {
      refusalOf(error);
      return false;
    }
  }

  /** The id of the tree once every diff has applied, for `repository.listFiles` and `repository.readObjects`. */
  async writeTree(): Promise<string> {
    return (await this.write(['write-tree', '--missing-ok'])).trim();
  }
}

/** Runs work in a scratch repository, which is deleted afterwards. `signal` stops whatever git is doing in it. */
export async function withScratch<Result>(
  linked: Repository,
  work: (scratch: Scratch) => Promise<Result>,
  signal?: AbortSignal,
): Promise<Result> {
  const [objects = '', format = ''] = await linked.lines([
    'rev-parse',
    '--git-path',
    'objects',
    '--show-object-format',
  ]);
  return withTemporaryFolder(async (folder) => {
    await writeBareRepository(folder, format);
    await mkdir(join(folder, 'written/pack'), { recursive: true });
    await writeFile(
      join(folder, 'objects/info/alternates'),
      `${resolve(linked.path, objects)}\n../written\n`,
    );
    return work(new Scratch(folder, signal));
  });
}
