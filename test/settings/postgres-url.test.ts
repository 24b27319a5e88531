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

test('a URL may name a login and a socket, and no host', async () => {
  const { folder, port } = secure;
  for (const url of [
    `postgresql://patchtrail@/postgres?host=${folder}&port=${port}`,
    `postgresql://patchtrail:a+b%26@:${port}/postgres?host=${folder}&sslmode=require`,
    `postgresql://patchtrail@${encodeURIComponent(folder)}:${port}/postgres?sslmode=prefer`,
  ])
    expect(await usesTls(url)).toBe(false);
});
