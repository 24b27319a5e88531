// Applies patches as `git am` would, with no work tree. git runs in a scratch repository that borrows the objects of
// the linked one, so the settings, hooks and attributes of that one have no effect, and nothing is written to it.
import { mkdir, readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { fillIndex } from './fill-index.ts';
import { GitError, type GitOptions } from './process.ts';
import { Repository, type ObjectStore } from './repository.ts';
import { withTemporaryFolder, writeBareRepository } from './temporary.ts';

/** A diff as git has read it. */
export interface ReadDiff {
  file: string;
  /** The paths that it reads, once for each time that it does. */
  sources: string[];
  /** Why git refuses it on any commit, or null. */
  fault: string | null;
  /** If it is from an mbox: the fields that `git mailinfo` printed, as Latin-1, and the file with the message. */
  mail?: { fields: string; message: string };
}

export interface ApplyFailure {
  /** The place of the first diff that did not apply. */
  at: number;
  /** The files of that diff that git names. There may be none. */
  paths: string[];
  message: string;
}

/** git holds every file of a diff in memory, and a short diff can copy or inflate a file many times. */
const MAX_SOURCE_BYTES = 256 * 2 ** 20;
const ALLOCATION_LIMIT = { GIT_ALLOC_LIMIT: String(MAX_SOURCE_BYTES) };
const SEARCHED_LINES = /^error: while searching for:$[^]*?(?=^error: patch failed: )/gm;
const FAILED_PATH =
  /^error: (?:patch failed: (.*):\d+|(.*?): (?:patch does not apply|does not exist in index|already exists in index|wrong type))$/gm;

/** Returns git's message, and throws again anything but a refusal. */
function refusalOf(error: unknown): string {
  if (error instanceof GitError && !/^cannot run|No space left/.test(error.message)) return error.message;
  throw error;
}

function toFailure(error: unknown, diffs: ReadDiff[]): ApplyFailure {
  // The verbose output quotes the lines that git looked for, which must not be taken for its own.
  const output = refusalOf(error).replace(SEARCHED_LINES, '');
  let applied = output.match(/^Applied patch /gm)?.length ?? 0;
  const at = Math.max(
    0,
    diffs.findIndex(({ sources }) => (applied -= sources.length) < 0),
  );
  const message = output.match(/^(?:error|fatal): .*/gm)?.join('\n') ?? output;
  // A partial clone may lack the file, which says nothing about the diff.
  if (/^error: failed to read /m.test(message)) return { at, paths: [], message };
  const named = [...message.matchAll(FAILED_PATH)].flatMap(([, withLine, alone]) => withLine ?? alone ?? []);
  return { at, paths: [...new Set(named)], message };
}

export class Scratch {
  /** Reads the objects of the linked repository and those that applying made. It has no refs, so name commits by id. */
  readonly repository: Repository;
  private files = 0;

  constructor(
    private readonly folder: string,
    readonly linked: ObjectStore,
    private readonly signal: AbortSignal | undefined,
  ) {
    this.repository = new Repository(folder);
  }

  run(args: string[], options: GitOptions = {}): Promise<Buffer> {
    return this.repository.run(args, { ...options, signal: this.signal });
  }

  async git(args: string[], options?: GitOptions): Promise<string> {
    return (await this.run(args, options)).toString();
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

  private async readMail(mail: string): Promise<ReadDiff> {
    const [message, file] = [`${mail}.message`, `${mail}.diff`];
    const input = [await readFile(join(this.folder, mail))];
    const fields = await this.run(['mailinfo', message, file], { input }).catch(refusalOf);
    if (typeof fields === 'string') return { file, sources: [], fault: fields };
    if (fields.includes(0) || (await readFile(join(this.folder, message))).includes(0))
      return { file, sources: [], fault: 'its message holds a NUL byte' };
    return { ...(await this.inspect(file)), mail: { fields: fields.toString('latin1'), message } };
  }

  /** Takes the diff out of each mail of an mbox, with the commands that `git am` uses. */
  async readMbox(mbox: Buffer): Promise<ReadDiff[]> {
    const folder = `mails-${this.files++}`;
    await mkdir(join(this.folder, folder));
    const count = Number(await this.git(['mailsplit', '-b', '-d9', `-o${folder}`], { input: [mbox] }));
    const diffs: ReadDiff[] = [];
    for (let number = 1; number <= count; number++) {
      const mail = `${folder}/${String(number).padStart(9, '0')}`;
      diffs.push(await this.readMail(mail));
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
   * Starts afresh from a commit or tree, given by its full id, for these diffs to be pushed. With `paths`, which are all
   * that they touch, it is quicker, but leaves no tree to write.
   */
  async start(commit: string, diffs: ReadDiff[], paths?: string[]): Promise<void> {
    if (!/^[0-9a-f]{40,64}$/.test(commit)) throw new Error(`expected a full object id, got "${commit}"`);
    await rm(join(this.folder, 'index'), { force: true });
    await fillIndex((args, options) => this.git(args, options), commit, paths);
    await this.copySources(commit, diffs);
  }

  /**
   * Drops the files that were copied or made so far. A binary diff can name any of them as its result, and they may
   * be from a commit that is not on a linked branch.
   */
  async forgetFiles(): Promise<void> {
    await rm(join(this.folder, 'written'), { recursive: true, force: true });
    await mkdir(join(this.folder, 'written/pack'), { recursive: true });
  }

  /** Returns null if every diff has applied. git finishes each before it reads the next, as `git am` does each mail. */
  async push(diffs: ReadDiff[], ignoresSpace = false): Promise<ApplyFailure | null> {
    const options = [
      '--cached',
      '--verbose',
      '--whitespace=nowarn',
      ...(ignoresSpace ? ['--ignore-whitespace'] : []),
    ];
    try {
      if (diffs.length > 0) await this.write(['apply', ...options, ...diffs.map(({ file }) => file)]);
      return null;
    } catch (error) {
      return toFailure(error, diffs);
    }
  }

  /** Does `start` and `push`. */
  async apply(
    commit: string,
    diffs: ReadDiff[],
    paths?: string[],
    ignoresSpace?: boolean,
  ): Promise<ApplyFailure | null> {
    const faulty = diffs.findIndex(({ fault }) => fault !== null);
    if (faulty >= 0) return { at: faulty, paths: [], message: diffs[faulty]?.fault ?? '' };
    return this.start(commit, diffs, paths).then(
      () => this.push(diffs, ignoresSpace),
      (error: unknown) => toFailure(error, diffs),
    );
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
  const store = await linked.objectStore();
  return withTemporaryFolder(async (folder) => {
    await writeBareRepository(folder, store.format);
    await mkdir(join(folder, 'written/pack'), { recursive: true });
    await writeFile(join(folder, 'objects/info/alternates'), `${store.objects}\n../written\n`);
    return work(new Scratch(folder, store, signal));
  });
}
