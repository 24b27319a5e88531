import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { sql } from 'kysely';
import { readStoreLocation } from '../../src/settings/settings.ts';
import { openPostgres } from '../../src/store/dialect/postgres.ts';
import { startPostgres } from '../support/postgres.ts';

let secure;
beforeAll(async () => void (secure = await startPostgres({ tlsOnly: true })));
afterAll(() => secure.close());

async function usesTls(DATABASE_URL) {
  const store = await openPostgres((readStoreLocation({ DATABASE_URL }) as any).url);
  const own = sql<any>`select ssl from pg_stat_ssl where pid = pg_backend_pid()`;
  return (await own.execute(store.read).finally(() => store.close())).rows[0].ssl;
}

test('a server without TLS is used unless the mode demands TLS', async () => {
  const url = process.env.TEST_POSTGRES_URL;
  expect(await usesTls(url)).toBe(false);
  for (const mode of ['disable', 'allow', 'prefer'])
    expect(await usesTls(`${url}?sslmode=${mode}`)).toBe(false);
  await expect(usesTls(`${url}?sslmode=require`)).rejects.toThrow('does not support SSL');
  await expect(usesTls(`${url}?sslmode=requir`)).rejects.toThrow('got "requir"');
  await expect(usesTls(`${url.replace('patchtrail@', 'nobody@')}?sslmode=prefer`)).rejects.toThrow(
    '"nobody"',
  );
});

test('a server that demands TLS is verified as far as the mode asks', async () => {
  const root = `sslrootcert=${secure.folder}/server.crt`;
  for (const query of [
    '',
    '?sslmode=allow',
    '?sslmode=prefer',
    '?sslmode=require',
    `?sslmode=verify-ca&${root}`,
  ])
    expect(await usesTls(secure.url + query)).toBe(true);
  await expect(usesTls(`${secure.url}?sslmode=disable`)).rejects.toThrow('pg_hba.conf');
  await expect(usesTls(`${secure.url}?sslmode=verify-full`)).rejects.toThrow('self-signed');
  await expect(usesTls(`${secure.url}?sslmode=verify-full&${root}`)).rejects.toThrow('does not match');
});

test('a server that takes both gets TLS unless the mode says otherwise', async () => {
  const server = await startPostgres({ tls: true });
  try {
    const queries = ['', '?application_name=a', '?sslmode=', '?sslmode=allow', '?sslmode=disable'];
    const outcomes = await Promise.all(queries.map((query) => usesTls(server.url + query)));
    expect(outcomes).toEqual([true, true, true, false, false]);
  } finally {
    await server.close();
  }
});

test('a failed handshake leads to clear text only where TLS was merely preferred', async () => {
  const url = new URL(process.env.TEST_POSTGRES_URL);
  const port = Number(url.port);
  const SSL_REQUEST = 80877103;
  const front = createServer((client) =>
    client
      .on('error', () => {})
      .once('data', (first) => {
        if (first.readInt32BE(4) === SSL_REQUEST) {
          client.once('data', () => client.end('no TLS record')).write('S');
          return;
        }
        const server = connect(port, '127.0.0.1').on('error', () => {});
        server.write(first);
        client.pipe(server).pipe(client);
      }),
  ).listen(0, '127.0.0.1');
  await once(front, 'listening');
  url.port = (front.address() as any).port;
  try {
    await expect(usesTls(`${url.href}?sslmode=require`)).rejects.toThrow('SSL routines');
    for (const query of ['', '?sslmode=prefer']) expect(await usesTls(url.href + query)).toBe(false);
  } finally {
    front.close();
  }
});

test('a URL may name a login and a socket, and no host', async () => {
  const { folder, port } = secure;
  for (const url of [
    `postgresql://patchtrail@/postgres?host=${folder}&port=${port}`,
    `postgresql://patchtrail:a+b%26@:${port}/postgres?host=${folder}&sslmode=require`,
    `postgresql://patchtrail@${encodeURIComponent(folder)}:${port}/postgres?sslmode=prefer`,
  ])
    expect(await usesTls(url)).toBe(false);
});
