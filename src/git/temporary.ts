// A process that is killed, as at a time limit, cannot delete its folders. So each folder's name says whose it is.
import { hash } from 'node:crypto';
import { lstat, mkdir, mkdtemp, readdir, rm, writeFile } from 'node:fs/promises';
import { hostname, tmpdir } from 'node:os';
import { join } from 'node:path';
import { asError } from 'catch-unknown';
import { GitError } from './process.ts';

/** Containers that share a temporary folder do not see each other's processes. */
const PREFIX = `patchtrail-git-${hash('sha1', hostname()).slice(0, 8)}-`;
/** No work takes this long, so the process that has the owner's id by then is another. */
const MAX_AGE_MS = 24 * 3_600_000;

const remove = (folder: string) => rm(folder, { recursive: true, force: true, maxRetries: 3 });

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code !== 'ESRCH';
  }
}

async function removeIfAbandoned(name: string): Promise<void> {
  const folder = join(tmpdir(), name);
  const { uid, mtimeMs } = await lstat(folder);
  if (uid !== (process.getuid?.() ?? uid)) return;
  if (!isRunning(Number.parseInt(name.slice(PREFIX.length))) || Date.now() - mtimeMs > MAX_AGE_MS)
    await remove(folder);
}

/** Deletes the folders of processes that have ended. It never fails, since a later call can do the rest. */
export async function removeAbandonedFolders(): Promise<void> {
  const names = await readdir(tmpdir()).catch(() => []);
  await Promise.allSettled(names.filter((name) => name.startsWith(PREFIX)).map(removeIfAbandoned));
}

let firstSweep: Promise<void> | undefined;

/** Runs work in a new folder, which is deleted afterwards. */
export async function withTemporaryFolder<Result>(
  work: (folder: string) => Promise<Result>,
): Promise<Result> {
  await (firstSweep ??= removeAbandonedFolders());
  const folder = await mkdtemp(join(tmpdir(), `${PREFIX}${process.pid}-`)).catch((error: unknown) => {
    throw new GitError(`cannot run git without a temporary folder: ${asError(error).message}`);
  });
  try {
    return await work(folder);
  } finally {
    await remove(folder);
  }
}

/** Makes a folder a bare repository with no refs, which is quicker than `git init`. */
export async function writeBareRepository(folder: string, objectFormat: string): Promise<void> {
  for (const name of ['refs', 'objects/info']) await mkdir(join(folder, name), { recursive: true });
  await writeFile(join(folder, 'HEAD'), 'ref: refs/heads/none\n');
  await writeFile(
    join(folder, 'config'),
    `[core]\nrepositoryformatversion = 1\nbare = true\nfsync = none\n[extensions]\nobjectformat = ${objectFormat}\n`,
  );
}
