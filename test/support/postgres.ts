import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { chownSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import pg from 'pg';
import { freePort, startProcess, whenReady } from './processes.ts';

export async function query(url, text) {
  const client = new pg.Client(url);
  await client.connect();
  return (await client.query(text).finally(() => client.end())).rows;
}

/** The URL of an empty archive on a server. A schema is far quicker to make than a database. */
export async function newSchema(url) {
  const name = `t${randomUUID().replaceAll('-', '')}`;
  await query(url, `create schema ${name}`);
  return `${url}?options=${encodeURIComponent(`-c search_path=${name}`)}`;
}

/** A real PostgreSQL on loopback, whose collation is not the one that patchtrail needs. Close it when done. */
export async function startPostgres({ durable = false, tlsOnly = false, tls = tlsOnly } = {}) {
  const bin = `/usr/lib/postgresql/${Math.max(...readdirSync('/usr/lib/postgresql').map(Number))}/bin`;
  const folder = mkdtempSync('/tmp/postgres-');
  const id = (flag) => Number(execFileSync('id', [flag, 'nobody']));
  // PostgreSQL refuses to run as root.
  const user = process.getuid() === 0 ? { uid: id('-u'), gid: id('-g') } : undefined;
  if (user) chownSync(folder, user.uid, user.gid);
  const options = { ...user, cwd: folder };
  const locale = ['--locale=C.UTF-8', '--locale-provider=icu', '--icu-locale=en'];
  execFileSync(`${bin}/initdb`, ['-D', folder, '-U', 'patchtrail', '-A', 'trust', '--no-sync', ...locale], {
    ...options,
    stdio: 'pipe',
  });
  if (tls) {
    const selfSigned =
      'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=db.example.org';
    execFileSync('openssl', `${selfSigned} -keyout server.key -out server.crt`.split(' '), {
      ...options,
      stdio: 'pipe',
    });
    writeFileSync(`${folder}/postgresql.auto.conf`, 'ssl = on\n');
  }
  if (tlsOnly)
    writeFileSync(`${folder}/pg_hba.conf`, 'local all all trust\nhostssl all all 127.0.0.1/32 trust\n');
  const port = await freePort();
  const args = [
    '-D',
    folder,
    '-h',
    '127.0.0.1',
    '-p',
    String(port),
    '-k',
    folder,
    ...(durable ? [] : ['-F']),
  ];
  let server;
  const postgres = {
    folder,
    port,
    url: `postgres://patchtrail@127.0.0.1:${port}/postgres`,
    async start() {
      server = startProcess(`${bin}/postgres`, args, options);
      await whenReady(server, () =>
        query({ host: folder, port, user: 'patchtrail', database: 'postgres' }, 'select 1'),
      );
    },
    /** As a crash would: the next start must recover from the log. */
    stop: () => server.stop('SIGQUIT'),
    async close() {
      await postgres.stop();
      rmSync(folder, { recursive: true, force: true });
    },
  };
  await postgres.start();
  return postgres;
}
