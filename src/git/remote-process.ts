// Runs git on the network. Unlike ./process.ts it heeds the user's settings, which hold proxies, certificates and keys.
import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import { configVariables, GitError, LOCAL_ENVIRONMENT, requireGit } from './process.ts';
import type { Remote } from './remote.ts';

export class RemoteFailed extends GitError {}

export interface FetchProgress {
  /** git's own words, such as "Receiving objects". */
  phase: string;
  done: number;
  total: number;
}

export interface RemoteOptions {
  signal?: AbortSignal;
  progressed?(progress: FetchProgress): void;
  /** How long git may report nothing. */
  silenceLimitMs?: number;
  timeLimitMs?: number;
  userAgent?: string;
  /** Leaves out the user's settings, keys and stored logins. */
  isAnonymous?: boolean;
  /** Gets each line of git's output. */
  printed?(line: string): void;
}

/** git checks a first fetch of Linux for minutes without a word. */
const SILENCE_LIMIT_MS = 10 * 60_000;
/** Enough for 5 GB at 2 Mbit/s. */
const TIME_LIMIT_MS = 6 * 3_600_000;
/** A web server sends signs of life while it prepares a pack, so it gets less time than git itself. */
const HTTP_SILENCE_SECONDS = 120;
/** The server chooses how much it says, and the cause comes last. */
const MAX_ERROR_LINES = 5;
const MAX_ERROR_LINE_LENGTH = 300;

const INHERITED =
  /^(?:PATH|HOME|XDG_CONFIG_HOME|SSH_AUTH_SOCK|(?:https?|all|no)_proxy|SSL_CERT_\w+|GIT_(?:SSL_\w+|SSH\w*|CONFIG_(?:GLOBAL|SYSTEM|NOSYSTEM)))$/i;
const INHERITED_IF_ANONYMOUS = /^(?:PATH|(?:https?|all|no)_proxy|SSL_CERT_\w+|GIT_SSL_CA\w+)$/i;
/** curl finds `.netrc` without HOME too. */
const NO_HOME = { HOME: '/nonexistent', GIT_CONFIG_NOSYSTEM: '1' };
const PROGRESS = /^(?:remote: )?([A-Z][a-z ]+): +\d+% \((\d+)\/(\d+)\)/;
const CHATTER = /^(?:remote: (?:Enumerating|Counting|Total) |From |hint: |\s*$| [ *+-] )/;
const NEEDS_LOGIN = /terminal prompts disabled$/;
const LOGIN_HELPER = `!f() { printf 'username=%s\\npassword=%s\\n' "$REMOTE_USER" "$REMOTE_PASSWORD"; }; f`;

/** The user's settings say how to reach a remote. What a fetch takes and keeps is ours to say. */
const FETCH_CONFIG = {
  'color.remote': 'false',
  'core.hooksPath': '/dev/null',
  // A reflog would keep mail that was purged.
  'core.logAllRefUpdates': 'false',
  // Old projects have commits that git's checks refuse, and a mirror is never checked out.
  'fetch.fsckObjects': 'false',
  'fetch.negotiationAlgorithm': 'default',
  'fetch.prune': 'false',
  'fetch.pruneTags': 'false',
  'fetch.recurseSubmodules': 'false',
  'fetch.writeCommitGraph': 'false',
  // git would ask a static web server for five files at once.
  'http.maxRequests': '1',
  'http.lowSpeedLimit': '1',
  'http.lowSpeedTime': String(HTTP_SILENCE_SECONDS),
};

/** The URL and the login go by the environment, so that they are never an option, in a process list or on disk. */
function environmentFor(
  { url, login }: Remote,
  transports: readonly string[],
  { userAgent, isAnonymous }: RemoteOptions,
) {
  if (transports.length === 0) return LOCAL_ENVIRONMENT;
  const inherited = isAnonymous ? INHERITED_IF_ANONYMOUS : INHERITED;
  return {
    ...Object.fromEntries(Object.entries(process.env).filter(([name]) => inherited.test(name))),
    ...(isAnonymous && NO_HOME),
    ...configVariables({
      ...FETCH_CONFIG,
      'remote.mirrored.url': url,
      // The empty value turns off helpers that would store the login. Ours answers for no host that a redirect names.
      ...(login && { 'credential.helper': '', [`credential.${new URL(url).origin}.helper`]: LOGIN_HELPER }),
    }),
    GIT_ALLOW_PROTOCOL: transports.join(':'),
    GIT_HTTP_USER_AGENT: userAgent,
    REMOTE_USER: login?.user,
    REMOTE_PASSWORD: login?.password,
    LC_ALL: 'C',
    GIT_TERMINAL_PROMPT: '0',
    GIT_ASKPASS: '',
    GCM_INTERACTIVE: 'never',
    SSH_ASKPASS_REQUIRE: 'never',
  };
}

/** Runs git in a bare repository, where the remote has the name "mirrored". Without transports, it heeds no settings. */
export async function runWithRemote(
  folder: string,
  args: string[],
  remote: Remote,
  transports: readonly string[],
  { signal, silenceLimitMs = SILENCE_LIMIT_MS, timeLimitMs = TIME_LIMIT_MS, ...options }: RemoteOptions,
): Promise<void> {
  await requireGit();
  signal?.throwIfAborted();
  // In a session of its own, ssh has no terminal to ask on, and git can be ended together with its helpers.
  const child = spawn('git', ['--git-dir=.', ...args], {
    cwd: folder,
    env: environmentFor(remote, transports, options),
    stdio: ['ignore', 'pipe', 'pipe'],
    detached: true,
  });
  let stopReason: string | undefined;
  const stop = (reason?: string) => {
    stopReason ??= reason;
    child.stdout.destroy();
    child.stderr.destroy();
    try {
      if (child.pid) process.kill(-child.pid, 'SIGKILL');
    } catch {
      // It has just ended by itself.
    }
  };
  const abort = () => stop();
  signal?.addEventListener('abort', abort);
  const silence = setTimeout(stop, silenceLimitMs, `no answer for ${silenceLimitMs / 1000} seconds`);
  const deadline = setTimeout(stop, timeLimitMs, `not finished after ${timeLimitMs / 1000} seconds`);
  createInterface({ input: child.stdout }).on('line', (line) => options.printed?.(line));
  let said: string[] = [];
  createInterface({ input: child.stderr }).on('line', (line) => {
    silence.refresh();
    const [, phase, done, total] = PROGRESS.exec(line) ?? [];
    if (phase) options.progressed?.({ phase, done: Number(done), total: Number(total) });
    else if (!CHATTER.test(line))
      said = [...said, line.slice(0, MAX_ERROR_LINE_LENGTH).trim()].slice(-MAX_ERROR_LINES);
  });
  const status = await new Promise<number | Error | null>((resolve) => {
    child.on('error', resolve).on('close', resolve);
  });
  clearTimeout(silence);
  clearTimeout(deadline);
  signal?.removeEventListener('abort', abort);
  signal?.throwIfAborted();
  if (status instanceof Error) throw new GitError(`cannot run git in ${folder}: ${status.message}`);
  if (status === 0) return;
  const reason = stopReason ?? (said.join(' ').replaceAll(/\p{Cc}/gu, ' ') || `git ${args[0]} was ended`);
  const hint = NEEDS_LOGIN.test(reason) ? '; check the URL, and if it needs a login, put that in it' : '';
  throw new RemoteFailed(`cannot fetch ${remote.url}: ${withoutLogin(reason, remote)}${hint}`);
}

/** A server can repeat the secret in its refusal. Without a password, the user name is the secret. */
function withoutLogin(text: string, { login }: Remote): string {
  return login ? text.replaceAll(login.password || login.user, '***') : text;
}
