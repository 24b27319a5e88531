import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { readStoreLocation } from '../../src/settings/settings.ts';
import { readMeta, writeMeta } from '../../src/store/meta.ts';
import { openStore } from '../../src/store/open.ts';
import { useArchive } from '../support/archive.ts';
import { newArchiveSettings } from '../support/database.ts';

const archive = useArchive();

test('every earlier format has its fixtures, which scripts/write-fixture.mjs writes', async () => {
  const format = Number(await readMeta(archive.store.read, 'format'));
  for (let earlier = 1; earlier < format; earlier++)
    expect(readdirSync('test/fixtures/formats')).toEqual(
      expect.arrayContaining(['sqlite', 'postgres.sql', 'json'].map((name) => `${earlier}.${name}.gz`)),
    );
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
