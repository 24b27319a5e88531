// Asks a git server what it has, and compares that with a mirror.
import { hash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { GitError, runGit } from '../../git/process.ts';
import { Refusal, type WebClient } from '../web/client.ts';
import type { Epoch } from './epoch.ts';
import { GIT_USER_AGENT } from './fetch-epoch.ts';

/** Both a git server and the static file list each ref so. */
const REF_LINE = /([0-9a-f]{64}|[0-9a-f]{40})[ \t](refs\/[^\0\s^]+)(?=[\0\s]|$)/g;
const GIT_SERVER_TYPE = 'application/x-git-upload-pack-advertisement';

export interface Refs {
  /** As `git show-ref --heads` prints them. */
  branches: string;
  /** What a manifest that is up to date gives: the SHA-1 of what `git show-ref` prints. */
  fingerprint: string;
  isStatic: boolean;
}

/** Makes one request, where `git ls-remote` makes two. */
export async function listRefs(client: WebClient, url: string, signal?: AbortSignal): Promise<Refs> {
  const refs = new URL(`${url}/info/refs?service=git-upload-pack`);
  const { body, headers } = await client.get(refs, { signal, headers: { 'user-agent': GIT_USER_AGENT } });
  const lines = [...body.toString().matchAll(REF_LINE)].map(([, id, name]) => `${id} ${name}\n`);
  const branches = lines.filter((line) => line.includes(' refs/heads/')).join('');
  if (!branches) throw new Refusal(`expected a list of git branches at ${refs.href}, got none`);
  const isStatic = headers.get('content-type') !== GIT_SERVER_TYPE;
  return { branches, fingerprint: hash('sha1', lines.join('')), isStatic };
}

/** Returns '' for a mirror that is missing, empty or half made. */
export async function branchesOf({ gitDir }: Epoch): Promise<string> {
  if (!existsSync(join(gitDir, 'objects'))) return '';
  try {
    return (await runGit(gitDir, ['--git-dir=.', 'show-ref', '--heads'])).toString();
  } catch (error) {
    if (error instanceof GitError) return '';
    throw error;
  }
}

export async function newestCommitTime({ gitDir }: Epoch): Promise<number> {
  return 1000 * Number(await runGit(gitDir, ['--git-dir=.', 'log', '-1', '--branches', '--format=%ct']));
}
