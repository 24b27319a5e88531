import { fileSource } from '../../src/sources/files/file-source.ts';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { readEventPage } from '../../src/archive/events/read.ts';
import { extract } from '../../src/archive/parse/extract.ts';
import { importMail } from '../../src/archive/ingest/import.ts';
import { streamRecords } from '../../src/archive/read/records.ts';
import { search } from '../../src/archive/search/search.ts';
import { EVERYTHING } from '../../src/query/tree.ts';
import { readStoreLocation } from '../../src/settings/settings.ts';
import { TABLES } from '../../src/store/tables.ts';
import { openStore } from '../../src/store/open.ts';
import { findAll } from '../../src/store/search/matching.ts';
import { expectConsistent } from './consistency.ts';
import { newArchiveSettings } from './database.ts';
import { openEmptyArchive, returnArchive } from './empty-archives.ts';
import './plugins.ts';

async function openPreparedArchive(folder, database, prepare) {
  const settings = await newArchiveSettings(folder, database);
  await prepare(readStoreLocation(settings));
  return { settings, store: await openStore(readStoreLocation(settings)) };
}

/** A real archive in a temporary folder, driven in this process. Close it when done, which also checks it. */
export async function openArchive(database?, beforeOpening?) {
  const folder = mkdtempSync(join(tmpdir(), 'patchtrail-test-'));
  const open = beforeOpening ? openPreparedArchive : openEmptyArchive;
  const { settings, store } = await open(folder, database, beforeOpening);
  // Some tests replace parts of the store.
  const original = { ...store };
  let damage;
  async function check() {
    const isSpared = damage;
    damage = undefined;
    if (!isSpared) await expectConsistent(original);
  }
  return {
    folder,
    settings,
    store,
    add: (mails, list = 'dev', isNews = false) =>
      importMail(
        store,
        extract,
        fileSource(mails.map((raw) => ({ raw, size: raw.length, origin: 'test' }))),
        { list, isNews },
      ),
    find: async (q) =>
      (await search(store, { q, limit: 1000, snippets: false })).items.map(({ messageId }) => messageId),
    events: async () => (await readEventPage(store, { after: 0, limit: 10_000 })).items,
    async records() {
      const records = [];
      for await (const record of streamRecords(store.read, await findAll(store, EVERYTHING)))
        records.push(record);
      return records;
    },
    check,
    /** Spares the archive its next check. */
    isDamaged: (reason) => void (damage = reason),
    async close() {
      try {
        await check();
      } finally {
        await store.close();
        if (!beforeOpening) returnArchive(settings);
        rmSync(folder, { recursive: true, force: true });
      }
    },
  };
}

/** Far quicker than creating another archive. */
export function emptyArchive(store) {
  return store.write(async (db) => {
    const mails = await db.selectFrom('messages').select('id').execute();
    await store.fullText.remove(
      db,
      mails.map(({ id }) => id),
    );
    for (const table of TABLES.keys()) if (table !== 'meta') await db.deleteFrom(table).execute();
  });
}

/** Gives each test of a file an archive of its own. */
export function useArchive() {
  const archive: any = {};
  beforeEach(async () => void Object.assign(archive, await openArchive()));
  afterEach(() => archive.close());
  return archive;
}
