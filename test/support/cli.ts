import { fileURLToPath } from 'node:url';
import { startProcess, whenReady } from './processes.ts';

const BUNDLED_MAIN = fileURLToPath(new URL('../../.test-bundles/command/main.js', import.meta.url));
/** The benchmarks set `TEST_COMMAND`, to measure the build as it ships. */
export const MAIN = process.env.TEST_COMMAND ?? BUNDLED_MAIN;

/** The developer's own settings must not lead a test to a real mailbox or archive. */
export function environment(env = {}) {
  const inherited = Object.entries(process.env).filter(
    ([name]) => !/^(?:PATCHTRAIL_|IMAP_|REDIS_URL$|DATABASE_URL$)/.test(name),
  );
  return { ...Object.fromEntries(inherited), PATCHTRAIL_PORT: '0', PATCHTRAIL_DNS: 'off', ...env };
}

/** Runs the built command to its end. Give `env.PATCHTRAIL_DATA` to any command that opens an archive. */
export async function patchtrail(args, { env = {}, input = '', cwd }: any = {}) {
  const program = startProcess(process.execPath, [MAIN, ...args], { env: environment(env), cwd });
  program.child.stdin.end(input);
  const status = await program.ended;
  return { status, stdout: program.stdout().toString(), bytes: program.stdout(), stderr: program.stderr() };
}

/** Waits for a process that runs the daemon to start, and adds the means to question it. */
export async function asDaemon(program) {
  const logs = () =>
    program
      .stderr()
      .split('\n')
      .slice(0, -1)
      .flatMap((line) => (line.startsWith('{') ? [JSON.parse(line)] : []));
  const started = await whenReady(program, () => {
    const line = logs().find(({ msg }) => msg === 'started');
    if (!line) throw new Error(`the daemon has not started:\n${program.stderr()}`);
    return line;
  });
  const get = (path, init = {}) => fetch(`${started.url}${path}`, init);
  return {
    ...program,
    url: started.url,
    logs,
    get,
    /** The Message-IDs of every page of a search, sorted. */
    async find(q = '') {
      const ids = [];
      let cursor = null;
      do {
        const query = new URLSearchParams({ q, limit: '100', ...(cursor && { cursor }) });
        const response = await get(`/api/v1/search?${query}`);
        if (!response.ok) throw new Error(`the search failed: ${await response.text()}`);
        const page: any = await response.json();
        ids.push(...page.items.map(({ messageId }) => messageId));
        cursor = page.next;
      } while (cursor);
      return ids.sort((a, b) => (a < b ? -1 : 1));
    },
  };
}

/** Starts the built daemon on a free port. `stop()` sends SIGTERM and gives the exit status. */
export function startDaemon(env, args = ['run']) {
  return asDaemon(startProcess(process.execPath, [MAIN, ...args], { env: environment(env) }));
}
