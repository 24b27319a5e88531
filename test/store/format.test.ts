import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import { sql } from 'kysely';
import { backUp, copyArchive } from '../../src/archive/admin/backup.ts';
import { extract } from '../../src/archive/index/extract.ts';
import { readStatus } from '../../src/archive/admin/status.ts';
import { listTokens } from '../../src/archive/admin/tokens.ts';
import { readStoreLocation } from '../../src/settings/settings.ts';
import { readMeta, writeMeta } from '../../src/store/meta.ts';
import { openStore, withReadOnlyArchive } from '../../src/store/open.ts';
import { openArchive } from '../support/archive.ts';
import { newArchiveSettings } from '../support/database.ts';
import { fillEveryTable } from '../support/full-archive.ts';
import { useProject } from '../support/landing.ts';
import { mail } from '../support/mail.ts';

const FIXTURES = 'test/fixtures/formats';
const archive = useProject();
const schemaOf = async ({ read }) =>
  (await sql`select name, sql from sqlite_schema order by name`.execute(read)).rows;

test('the present format has a fixture; PATCHTRAIL_WRITE_FIXTURE=1 writes it for a new one', async () => {
  const name = `${await readMeta(archive.store.read, 'format')}.sqlite.gz`;
  if (process.env.PATCHTRAIL_WRITE_FIXTURE && archive.settings.PATCHTRAIL_DATA) {
    await fillEveryTable(archive);
    await archive.store.write((db) => db.updateTable('repositories').set({ path: '/srv/git/dev' }).execute());
    await backUp(archive.store, join(archive.folder, 'fixture'), extract);
    mkdirSync(FIXTURES, { recursive: true });
    writeFileSync(join(FIXTURES, name), gzipSync(readFileSync(join(archive.folder, 'fixture'))), {
      flag: 'wx',
    });
  }
  expect(readdirSync(FIXTURES)).toContain(name);
});

test.each(readdirSync(FIXTURES))('an archive of format %s opens whole', async (name) => {
  const file = join(archive.folder, 'old.sqlite');
  writeFileSync(file, gunzipSync(readFileSync(join(FIXTURES, name))));
  const bytes = readFileSync(file);
  await withReadOnlyArchive(file, (backup) => copyArchive(backup, archive.store, extract));
  expect(readFileSync(file).equals(bytes)).toBe(true);
  const [old, fresh] = [await openStore({ file }), await openArchive('sqlite')];
  // A change to the schema without a migration shows here.
  expect(await schemaOf(old)).toEqual(await schemaOf(fresh.store));
  await Promise.all([old.close(), fresh.close()]);

  expect(await readStatus(archive.store.read)).toMatchObject({
    messages: 8,
    setAside: { count: 1 },
    mailboxes: [{ uid: 42 }],
    repositories: [{ matched: 1 }],
    webhooks: [{ status: 'active' }],
  });
  expect(await listTokens(archive.store.read)).toMatchObject([{ name: 'ci' }]);
  expect(await archive.find('removed:tbl_size state:rejected check:fail reviewed-by:grace')).toEqual([
    'port-1@example.org',
  ]);
  expect(await archive.find('is:landed')).toEqual(['trace@example.org']);
  expect((await archive.record('port-v2-1')).series.previous).toBe('port-0@example.org');
  expect((await archive.events()).at(-1).type).toBe('check.added');
  expect(await archive.add([mail({ id: 'gone@example.org' })])).toMatchObject({ removed: 1 });
});

test('an archive from a newer release is refused, and stays as it is', async () => {
  await archive.store.write((db) => writeMeta(db, 'format', '999'));
  await expect(openStore(readStoreLocation(archive.settings))).rejects.toThrow(
    /format 999.*upgrade patchtrail/,
  );
  expect(await readMeta(archive.store.read, 'format')).toBe('999');
});

test('several openers of a new archive create it once', async () => {
  const location = readStoreLocation(await newArchiveSettings(join(archive.folder, 'new')));
  const stores = await Promise.all([1, 2, 3, 4].map(() => openStore(location)));
  const ids = await Promise.all(stores.map(({ read }) => readMeta(read, 'archive-id')));
  await Promise.all(stores.map((store) => store.close()));
  expect(new Set(ids).size).toBe(1);
});
