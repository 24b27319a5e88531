import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import { sql } from 'kysely';
import { backUp, copyArchive } from '../../src/archive/admin/backup.ts';
import { countOutdated, hasOutdated, upgradeSomeMails } from '../../src/archive/index/catch-up.ts';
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
import { query } from '../support/postgres.ts';

const FIXTURES = 'test/fixtures/formats';
const archive = useProject();
const schemaOf = async ({ read, saveAs }) => {
  const sqlite = sql`select name, sql from sqlite_schema order by name`;
  const postgres = sql`select table_name, column_name, data_type, is_nullable from information_schema.columns
    where table_schema = current_schema() order by 1, 2`;
  return (await (saveAs ? sqlite : postgres).execute(read)).rows;
};

test('every earlier format has a fixture; PATCHTRAIL_WRITE_FIXTURE=1 writes that of the present one', async () => {
  const format = Number(await readMeta(archive.store.read, 'format'));
  if (process.env.PATCHTRAIL_WRITE_FIXTURE && archive.settings.PATCHTRAIL_DATA) {
    await fillEveryTable(archive);
    await archive.store.write((db) => db.updateTable('repositories').set({ path: '/srv/git/dev' }).execute());
    await backUp(archive.store, join(archive.folder, 'fixture'), extract);
    const bytes = gzipSync(readFileSync(join(archive.folder, 'fixture')));
    writeFileSync(join(FIXTURES, `${format}.sqlite.gz`), bytes, { flag: 'wx' });
  }
  for (let earlier = 1; earlier < format; earlier++)
    expect(readdirSync(FIXTURES)).toEqual(
      expect.arrayContaining([`${earlier}.sqlite.gz`, `${earlier}.postgres.sql.gz`]),
    );
});

const RELEASED = readdirSync(FIXTURES).flatMap((name) => /^(\d+)\.sqlite/.exec(name)?.[1] ?? []);
const fixture = (name) => gunzipSync(readFileSync(join(FIXTURES, name)));

async function expectWhole(opened) {
  expect(await readStatus(opened.store.read)).toMatchObject({
    messages: 8,
    setAside: { count: 1 },
    mailboxes: [{ uid: 42 }],
    repositories: [{ matched: 1 }],
    webhooks: [{ status: 'active' }],
  });
  expect(await listTokens(opened.store.read)).toMatchObject([{ name: 'ci' }]);
  expect(await opened.find('removed:tbl_size state:rejected check:fail reviewed-by:grace')).toEqual([
    'port-1@example.org',
  ]);
  expect(await opened.find('is:landed')).toEqual(['trace@example.org']);
  const records = await opened.records();
  expect(records.find(({ messageId }) => messageId === 'port-v2-1@example.org').series.previous).toBe(
    'port-0@example.org',
  );
  expect((await opened.events()).at(-1).type).toBe('check.added');
  expect(await opened.add([mail({ id: 'gone@example.org' })])).toMatchObject({ removed: 1 });
}

test.each(RELEASED)('a backup of format %s restores whole, and stays as it is', async (format) => {
  const file = join(archive.folder, 'old.sqlite');
  writeFileSync(file, fixture(`${format}.sqlite.gz`));
  await withReadOnlyArchive(file, (backup) => copyArchive(backup, archive.store, extract));
  expect(readFileSync(file).equals(fixture(`${format}.sqlite.gz`))).toBe(true);
  await expectWhole(archive);
});

test.each(RELEASED)('an archive of format %s opens whole, and catches up with no events', async (format) => {
  const old = await openArchive(undefined, async (location) => {
    if ('url' in location) return query(location.url, String(fixture(`${format}.postgres.sql.gz`)));
    mkdirSync(dirname(location.file));
    writeFileSync(location.file, fixture(`${format}.sqlite.gz`));
  });
  try {
    // A change to the schema without a migration shows here.
    expect(await schemaOf(old.store)).toEqual(await schemaOf(archive.store));
    const events = await old.events();
    expect(await countOutdated(old.store.read)).toBe(8);
    await expectWhole(old);
    while (await hasOutdated(old.store.read)) await upgradeSomeMails(old.store, extract);
    expect(await countOutdated(old.store.read)).toBe(0);
    await expectWhole(old);
    expect(await old.events()).toEqual(events);
  } finally {
    await old.close();
  }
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
