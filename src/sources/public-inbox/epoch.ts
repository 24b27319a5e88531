// An epoch is one git repository of an inbox. In format v2, each commit adds a mail as `m` or withdraws one as `d`.
// In format v1 there is a single repository, in which a mail is a file that is named by the hash of its Message-ID.
import { existsSync, readdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { GitError, runGit } from '../../git/process.ts';

export interface Epoch {
  /** Its URL, or its path if it is local. */
  name: string;
  gitDir: string;
}

export interface Change {
  commit: string;
  /** Null where a purge has left an empty file in the place of a mail. */
  blob: string | null;
  isWithdrawal: boolean;
}

const EPOCH_FOLDER = /^\d+\.git$/;
const MAIL_ENTRY = /^(?:m|d|[0-9a-f]{2})$/;
const EMPTY_BLOBS = new Set([
  'e69de29bb2d1d6434b8b29ae775ad8c2e48c5391',
  '473a0f4c3be8a93681a267e3b1e9a7dcda1185436fe141f7749120a303721813',
]);
const LOG_LINE = /^(?:([0-9a-f]+)|:\d+ \d+ (\w+) (\w+) ([AMD])\t(m|d|[0-9a-f]{2}\/[0-9a-f]{38}))$/gm;

async function git({ gitDir }: Epoch, ...args: string[]): Promise<string> {
  return (await runGit(gitDir, ['--git-dir=.', ...args])).toString('latin1');
}

export function localEpoch(path: string): Epoch {
  return { name: resolve(path), gitDir: resolve(path) };
}

/** The git folder of a path that is a bare repository, or a clone with a mail checked out. */
export function gitDirOf(path: string, names: string[]): string | undefined {
  if (names.includes('HEAD') && names.includes('objects')) return path;
  const hasMail = names.includes('m') || names.includes('d');
  return names.includes('.git') && hasMail ? join(path, '.git') : undefined;
}

/** The epochs among the entries of a folder, oldest first. */
export function epochsIn(folder: string, names = readdirSync(folder)): Epoch[] {
  return names
    .filter((name) => EPOCH_FOLDER.test(name) && existsSync(join(folder, name, 'objects')))
    .sort((a, b) => parseInt(a) - parseInt(b))
    .map((name) => localEpoch(join(folder, name)));
}

/** The newest commits. An epoch has one, or none while it is empty. */
export async function readTips(epoch: Epoch): Promise<string[]> {
  return [...new Set((await git(epoch, 'rev-parse', '--all')).split('\n').filter(Boolean))].sort();
}

/** Tells an epoch from a repository of code without reading its history. */
export async function holdsMail(epoch: Epoch): Promise<boolean> {
  const [tip] = await readTips(epoch);
  if (tip === undefined) return true;
  const names = (await git(epoch, 'ls-tree', '--name-only', tip)).split('\n').filter(Boolean);
  return names.length === 0 || names.some((name) => MAIL_ENTRY.test(name));
}

/** What to say where `holdsMail` is false. */
export function withoutMail(name: string): string {
  return `expected a public-inbox at ${name}, got a git repository without mail; "patchtrail repo add" links a repository of code`;
}

export async function countCommits(epoch: Epoch): Promise<number> {
  return Number(await git(epoch, 'rev-list', '--count', '--all'));
}

/** Whether the history of `tips` has all these commits. A commit that the repository lacks is in no history. */
export async function contains(epoch: Epoch, tips: string[], commits: string[]): Promise<boolean> {
  try {
    return (await git(epoch, 'rev-list', '-1', ...commits, '--not', ...tips, '--')) === '';
  } catch (error) {
    if (error instanceof GitError) return false;
    throw error;
  }
}

/** What the commits up to `tips` did, oldest first, leaving out those up to `known`. */
export async function listChanges(epoch: Epoch, tips: string[], known: string[] = []): Promise<Change[]> {
  if (tips.length === 0) return [];
  const format = ['--reverse', '--raw', '--no-abbrev', '--no-renames', '--format=%H'];
  const log = await git(epoch, 'log', ...format, ...tips, '--not', ...known, '--');
  const changes: Change[] = [];
  let commit = '';
  for (const [, id, before = '', after = '', status, path] of log.matchAll(LOG_LINE)) {
    if (id !== undefined) commit = id;
    // In format v2, each commit deletes the file of the one before it.
    else if (status !== 'D' || (path !== 'm' && path !== 'd')) {
      const blob = status === 'D' ? before : after;
      const isWithdrawal = status === 'D' || path === 'd';
      changes.push({ commit, blob: EMPTY_BLOBS.has(blob) ? null : blob, isWithdrawal });
    }
  }
  return changes;
}

/** A shallow clone lacks old mail that was never purged. */
export function isShallow({ gitDir }: Epoch): boolean {
  return existsSync(join(gitDir, 'shallow'));
}

/** Erases from a mirror what its history no longer has. */
export async function erasePurged(epoch: Epoch): Promise<void> {
  await git(epoch, 'gc', '--quiet', '--prune=now');
}
