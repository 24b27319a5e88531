// Archives that the releases wrote.
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { sql } from 'kysely';
import { openSqlite } from '../../src/store/dialect/sqlite.ts';
import { openArchive } from './archive.ts';
import { query } from './postgres.ts';

const FIXTURES = 'test/fixtures/formats';
export const RELEASED = readdirSync(FIXTURES).flatMap((name) => /^(\d+)\.sqlite/.exec(name)?.[1] ?? []);
export const fixture = (name) => gunzipSync(readFileSync(join(FIXTURES, name)));

/** `statement` changes the archive before it is migrated. */
export const openReleased = (format, statement?) =>
  openArchive(undefined, async (location) => {
    if ('url' in location) {
      await query(location.url, String(fixture(`${format}.postgres.sql.gz`)));
      return statement && query(location.url, statement);
    }
    mkdirSync(dirname(location.file));
    writeFileSync(location.file, fixture(`${format}.sqlite.gz`));
    if (!statement) return;
    const store = await openSqlite(location.file);
    await store.write((db) => sql.raw(statement).execute(db));
    await store.close();
  });
