// A mirror is a bare repository that patchtrail owns and fills from a URL.
import { mkdir, readdir, readFile, rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { withMirrorLock } from './mirror-lock.ts';
import { GitError, runGit } from './process.ts';
import { branchFirst, fullNames } from './ref-names.ts';
import { RemoteFailed, runWithRemote, type RemoteOptions } from './remote-process.ts';
import { parseRemote, TRANSPORTS, type Transport } from './remote.ts';
import { withTemporaryFolder } from './temporary.ts';

export interface MirrorOptions extends RemoteOptions {
  /** Such as `+refs/heads/*:refs/heads/*`. The "+" accepts rewritten history. */
  refspecs: string[];
  /** What the URL, and any redirect from it, may use. All that are known by default. */
  transports?: readonly Transport[];
  /** Fetches only the newest commits, and without their files' contents if the server can leave those out. */
  onlyTips?: boolean;
}

/** What a git that was killed leaves behind: locks that would stop the next one, and parts of packs. Reflogs go too. */
const LEFTOVER = /\.(?:lock|keep)$|^objects\/.*\/\.?tmp[_-]|^gc\.pid$|^logs$/;
/** Repacking reports nothing while it works, and takes a good part of this for Linux. */
const REPACK_LIMIT_MS = 3_600_000;
/** Somebody is waiting at a terminal for the list of refs. */
const LISTING_LIMIT_MS = 60_000;
/** What git says if the remote has another object format, by each of its protocols. */
const OTHER_FORMAT =
  /mismatched algorithms|object format|did not send all necessary objects|Unable to find \w{40}/;
const NO_SUCH_REF = /couldn't find remote ref/i;
const SHA256_LENGTH = 64;

function listFiles(folder: string): Promise<string[]> {
  return readdir(folder, { recursive: true });
}

/** This also completes a repository whose creation was cut short. */
async function initialise(folder: string, format: string): Promise<void> {
  await mkdir(folder, { recursive: true });
  await runGit(folder, ['init', '--bare', '--quiet', '--template=', `--object-format=${format}`, '.']);
}

/** Clears what a killed git left, and creates the repository if it is missing. Returns its object format. */
async function prepare(folder: string): Promise<string> {
  await mkdir(folder, { recursive: true });
  for (const file of await listFiles(folder))
    if (LEFTOVER.test(file)) await rm(join(folder, file), { force: true, recursive: true });
  const config = await readFile(join(folder, 'config'), 'utf8').catch(() => '');
  const format = /objectformat = (\w+)/i.exec(config)?.[1] ?? 'sha1';
  await initialise(folder, format);
  return format;
}

/** Creates the mirror if it is missing, and brings it up to date. After a failure it still has what it had. */
export async function fetchMirror(
  folder: string,
  url: string,
  { refspecs, transports = TRANSPORTS, onlyTips, ...options }: MirrorOptions,
): Promise<void> {
  const remote = parseRemote(url);
  if (!transports.includes(remote.transport))
    throw new GitError(`expected a URL for ${transports.join(' or ')}, got ${remote.url}`);
  const flags = ['--progress', '--no-tags', '--update-shallow', '--no-auto-gc'];
  // With a short name such as "main", git would prune the ref first, and a fetch that then fails would lose it.
  if (refspecs.every((refspec) => refspec.includes('*'))) flags.push('--prune');
  if (onlyTips) flags.push('--depth=1', '--filter=blob:none');
  const fetch = () =>
    runWithRemote(folder, ['fetch', ...flags, '--', 'mirrored', ...refspecs], remote, transports, options);

  /** Unlike a clone, a fetch does not take on the remote's object format. Tells whether the mirror was begun anew. */
  async function adoptFormat(ours: string): Promise<boolean> {
    let theirs = ours;
    const printed = (line: string) =>
      void (theirs = line.indexOf('\t') === SHA256_LENGTH ? 'sha256' : 'sha1');
    await runWithRemote(folder, ['ls-remote', '--', 'mirrored'], remote, transports, { ...options, printed });
    if (theirs === ours) return false;
    await rm(folder, { recursive: true });
    await initialise(folder, theirs);
    return true;
  }

  await withMirrorLock(folder, { signal: options.signal }, async () => {
    const format = await prepare(folder);
    const isEmpty = (await runGit(folder, ['--git-dir=.', 'for-each-ref', '--count=1'])).length === 0;
    if (isEmpty) await adoptFormat(format);
    await fetch().catch(async (error: unknown) => {
      const isSuspect = !isEmpty && error instanceof RemoteFailed && OTHER_FORMAT.test(error.message);
      if (!isSuspect || !(await adoptFormat(format))) throw error;
      await fetch();
    });
    await runWithRemote(folder, ['gc', '--auto', '--quiet'], remote, [], {
      signal: options.signal,
      silenceLimitMs: REPACK_LIMIT_MS,
    });
  });
}

/** Fetches the remote's branch of this name into the ref `target`, or else what git takes the name for. */
export async function fetchRef(
  folder: string,
  url: string,
  name: string,
  target: string,
  options: RemoteOptions,
): Promise<void> {
  for (const source of branchFirst(name, ['refs/heads'])) {
    try {
      return await fetchMirror(folder, url, { ...options, refspecs: [`+${source}:${target}`] });
    } catch (error) {
      if (source === name || !(error instanceof RemoteFailed && NO_SUCH_REF.test(error.message))) throw error;
    }
  }
}

/** Asks the remote whether it has a ref, and fetches nothing. */
export async function remoteHasRef(url: string, name: string, options?: RemoteOptions): Promise<boolean> {
  // git lists every ref that merely ends with the name.
  const wanted = fullNames(name);
  let isFound = false;
  await withTemporaryFolder((folder) =>
    runWithRemote(folder, ['ls-remote', '--', 'mirrored', ...wanted], parseRemote(url), TRANSPORTS, {
      ...options,
      silenceLimitMs: LISTING_LIMIT_MS,
      printed: (line) => void (isFound ||= wanted.includes(line.slice(line.indexOf('\t') + 1))),
    }),
  );
  return isFound;
}

/** A stored login or a rewritten URL in the user's settings may be what lets a fetch succeed, so this asks without them. */
export function isReadableByAnyone(url: string, name: string, signal?: AbortSignal): Promise<boolean> {
  return remoteHasRef(url, name, { signal, isAnonymous: true }).catch((error: unknown) => {
    if (error instanceof RemoteFailed) return false;
    throw error;
  });
}

/** Deletes a mirror, unless it is being fetched. */
export async function deleteMirror(folder: string): Promise<void> {
  await withMirrorLock(folder, { skipsIfBusy: true }, () => rm(folder, { recursive: true, force: true }));
}

/** The size of a mirror's files, or null if this host does not have it. */
export async function mirrorBytes(folder: string): Promise<number | null> {
  const files = await listFiles(folder).catch(() => null);
  if (files === null) return null;
  // A fetch may rename a file meanwhile.
  const found = await Promise.all(files.map((file) => stat(join(folder, file)).catch(() => undefined)));
  return found.reduce((sum, each) => sum + (each?.isFile() ? each.size : 0), 0);
}
