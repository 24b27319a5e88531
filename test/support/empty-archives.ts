// Running the migrations takes longer than most tests, so the tests of one file run them once.
import { randomUUID } from 'node:crypto';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { readStoreLocation } from '../../src/settings/settings.ts';
import { readMeta, writeMeta } from '../../src/store/meta.ts';
import { openStore } from '../../src/store/open.ts';
import { newArchiveSettings } from './database.ts';
import { query } from './postgres.ts';

const returnedSchemas = [];
let emptySqliteFile;
let format;

const emptySchema = (url) =>
  query(
    url,
    `do $$ declare name text; begin
      for name in select tablename from pg_tables where schemaname = current_schema()
        loop execute format('delete from %I', name); end loop;
      insert into meta (key, value) values ('format', '${format}');
      perform setval(format('%I', sequencename), 1, false) from pg_sequences where schemaname = current_schema();
    end $$`,
  );

async function prepareArchive(folder, database) {
  if (database === 'postgres' && returnedSchemas.length > 0) {
    const url = returnedSchemas.pop();
    await emptySchema(url);
    return { PATCHTRAIL_DATA: join(folder, 'data'), DATABASE_URL: url };
  }
  const settings = await newArchiveSettings(folder, database);
  const location = readStoreLocation(settings);
  if (!('file' in location)) return settings;
  if (emptySqliteFile) {
    mkdirSync(dirname(location.file), { mode: 0o700 });
    writeFileSync(location.file, emptySqliteFile, { mode: 0o600 });
  } else {
    await (await openStore(location)).close();
    emptySqliteFile = readFileSync(location.file);
  }
  return settings;
}

/** Opens an archive that has its tables and nothing in them. */
export async function openEmptyArchive(folder, database = (globalThis as any).DATABASE) {
  const settings = await prepareArchive(folder, database);
  const store = await openStore(readStoreLocation(settings));
  format ??= await readMeta(store.read, 'format');
  // Archives that share a Redis are told apart by this.
  await store.write((db) => writeMeta(db, 'archive-id', randomUUID()));
  return { settings, store };
}

/** Lets a later test use the archive's tables. Call this once nothing is connected to it. */
export function returnArchive({ DATABASE_URL }: any) {
  if (DATABASE_URL && !returnedSchemas.includes(DATABASE_URL)) returnedSchemas.push(DATABASE_URL);
}
