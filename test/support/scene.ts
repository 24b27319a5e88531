import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { readStatus } from '../../src/archive/admin/status.ts';
import { readStoreLocation } from '../../src/settings/settings.ts';
import { openStore } from '../../src/store/open.ts';
import { patchtrail, startDaemon } from './cli.ts';
import { SECRET, startDovecot } from './dovecot.ts';
import { mail } from './mail.ts';
import { startPostgres } from './postgres.ts';
import { startReceiver } from './receiver.ts';
import { startRedis } from './redis.ts';
import './plugins.ts';

/** A mail that came through the list `dev`. */
export function listMail(id, { headers = {}, ...fields }: any = {}) {
  return mail({ id, ...fields, headers: { 'List-Id': 'Developers <dev.example.org>', ...headers } });
}

export const following = (url) => ({ IMAP_URL: url, IMAP_PASSWORD: SECRET, PATCHTRAIL_LIST: 'dev' });

/** Gives each test of a file an archive of its own, and stops whatever the test starts through it. */
export function useScene() {
  let folder;
  let cleanups;
  beforeEach(() => {
    folder = mkdtempSync(join(tmpdir(), 'patchtrail-test-'));
    cleanups = [() => rmSync(folder, { recursive: true, force: true })];
  });
  afterEach(async () => {
    for (const cleanup of cleanups.toReversed()) await cleanup();
  });

  async function keep(starting, stop) {
    const started = await starting;
    cleanups.push(() => stop(started));
    return started;
  }
  const withData = (env) => ({ PATCHTRAIL_DATA: join(folder, 'data'), ...env });
  const scene = {
    keep,
    path: (name) => join(folder, name),
    file(name, content) {
      writeFileSync(join(folder, name), content);
      return join(folder, name);
    },
    dovecot: (options = {}) => keep(startDovecot(options), (dovecot) => dovecot.close()),
    redis: (options = {}) => keep(startRedis(options), (redis) => redis.stop()),
    postgres: () => keep(startPostgres(), (postgres) => postgres.close()),
    receiver: (answer?) => keep(startReceiver(answer), (receiver) => receiver.close()),
    daemon: (env = {}, args = ['run']) =>
      keep(startDaemon(withData(env), args), (daemon) => daemon.stop('SIGKILL')),
    run: (args, env = {}) => patchtrail(args, { env: withData(env) }),
    /** Runs a command that must succeed, and gives the JSON that it prints. */
    async json(args, env = {}) {
      const { status, stdout, stderr } = await scene.run([...args, '--json'], env);
      if (status !== 0) throw new Error(stderr);
      return JSON.parse(stdout);
    },
    /** Read in this process, since tests ask often and a command for each look would starve the daemon. */
    async status(env = {}) {
      const store = await openStore(readStoreLocation(withData(env)));
      return store.snapshot(readStatus).finally(() => store.close());
    },
  };
  return scene;
}
