import { execFile, spawn } from 'node:child_process';
import { Readable } from 'node:stream';
import { buffer, text } from 'node:stream/consumers';
import { promisify } from 'node:util';

export class GitError extends Error {}

export interface GitOptions {
  input?: Iterable<string | Buffer> | AsyncIterable<string | Buffer>;
  env?: Record<string, string>;
  /** Stops git, and is then thrown as its reason. */
  signal?: AbortSignal | undefined;
}

/** Older ones pass over settings in the environment without a word. */
const OLDEST_GIT = { major: 2, minor: 31 };

/** These variables outrank every settings file. */
export function configVariables(config: Record<string, string>): Record<string, string> {
  const entries = Object.entries(config);
  const variables = entries.flatMap(([key, value], index): [string, string][] => [
    [`GIT_CONFIG_KEY_${index}`, key],
    [`GIT_CONFIG_VALUE_${index}`, value],
  ]);
  return { ...Object.fromEntries(variables), GIT_CONFIG_COUNT: String(entries.length) };
}

/** Neither the user's settings nor a repository's may change the output, and a partial clone must not go on the network. */
export const LOCAL_ENVIRONMENT = {
  PATH: process.env.PATH,
  LC_ALL: 'C',
  GIT_CONFIG_NOSYSTEM: '1',
  GIT_CONFIG_GLOBAL: '/dev/null',
  GIT_NO_LAZY_FETCH: '1',
  GIT_ALLOW_PROTOCOL: '',
  GIT_OPTIONAL_LOCKS: '0',
  ...configVariables({
    'color.ui': 'false',
    'core.quotePath': 'true',
    'diff.suppressBlankEmpty': 'false',
    'gc.autoDetach': 'false',
    'i18n.logOutputEncoding': 'UTF-8',
    'log.showRoot': 'true',
    'log.showSignature': 'false',
  }),
};

async function checkVersion(): Promise<void> {
  const expected = `cannot run git: expected git ${OLDEST_GIT.major}.${OLDEST_GIT.minor} or later`;
  const { stdout } = await promisify(execFile)('git', ['version'], { env: LOCAL_ENVIRONMENT }).catch(
    (error: NodeJS.ErrnoException) => {
      throw new GitError(`${expected}, got ${error.code === 'ENOENT' ? 'none on the PATH' : error.message}`);
    },
  );
  const [version, major, minor] = /(\d+)\.(\d+)\S*/.exec(stdout) ?? [];
  if ((Number(major) - OLDEST_GIT.major || Number(minor) - OLDEST_GIT.minor) < 0)
    throw new GitError(`${expected}, got ${version}`);
}

let versionCheck: Promise<void> | undefined;

/** Only a success is remembered, so a daemon goes on once git has been installed. */
export function requireGit(): Promise<void> {
  return (versionCheck ??= checkVersion().catch((error: unknown) => {
    versionCheck = undefined;
    throw error;
  }));
}

/** Runs git in a folder and yields its output as it comes. */
export async function* streamGit(
  folder: string,
  args: string[],
  options: GitOptions = {},
): AsyncGenerator<Buffer> {
  const { env, signal } = options;
  await requireGit();
  signal?.throwIfAborted();
  const child = spawn('git', args, { cwd: folder, env: { ...LOCAL_ENVIRONMENT, ...env }, signal });
  const stderr = text(child.stderr).catch(() => '');
  const outcome = new Promise<number | Error | null>((resolve) => {
    child.on('error', resolve).on('close', resolve);
  });
  // A git that exits early closes its input; its exit status tells why.
  child.stdin.on('error', () => undefined);
  Readable.from(options.input ?? []).pipe(child.stdin);
  try {
    yield* child.stdout as AsyncIterable<Buffer>;
    const status = await outcome;
    if (status !== 0) signal?.throwIfAborted();
    if (status instanceof Error) throw new GitError(`cannot run git in ${folder}: ${status.message}`);
    if (status !== 0) throw new GitError((await stderr).trim() || `git ${args[0]} failed in ${folder}`);
  } finally {
    child.kill();
  }
}

/** Runs git in a folder and returns all of its output. */
export function runGit(folder: string, args: string[], options?: GitOptions): Promise<Buffer> {
  return buffer(streamGit(folder, args, options));
}
