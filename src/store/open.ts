import { existsSync, mkdtempSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { asError } from 'catch-unknown';
import { Outage, type Store } from './dialect/dialect.ts';
import { createFormat1 } from './migrations/format-1.ts';
import type { Database } from './schema.ts';

export type StoreLocation = { file: string } | { url: string };

/** The step at index N takes an archive from format N to N + 1. A released step never changes. */
const MIGRATIONS = [createFormat1];

export async function readMeta(db: Database, key: string): Promise<string | undefined> {
  return (await db.selectFrom('meta').select('value').where('key', '=', key).executeTakeFirst())?.value;
}

export async function writeMeta(db: Database, key: string, value: string | null): Promise<void> {
  await db.deleteFrom('meta').where('key', '=', key).execute();
  if (value !== null) await db.insertInto('meta').values({ key, value }).execute();
}

/** Without the password. */
export function describeLocation(location: StoreLocation): string {
  if ('file' in location) return location.file;
  const { protocol, host, pathname } = new URL(location.url);
  return `${protocol}//${host}${pathname}`;
}

async function connect(location: StoreLocation, options?: { readonly: boolean }): Promise<Store> {
  return 'file' in location
    ? (await import('./dialect/sqlite.ts')).openSqlite(location.file, options)
    : (await import('./dialect/postgres.ts')).openPostgres(location.url);
}

/** 0 when there is no archive yet. */
async function formatOf(store: Store, db: Database): Promise<number> {
  if (!(await store.hasTable(db, 'meta'))) return 0;
  const stated = await readMeta(db, 'format').catch((error: unknown) => {
    if (store.isOutage(error)) throw error;
    throw new Error(`its table "meta" cannot be read as an archive's: ${asError(error).message}`, {
      cause: error,
    });
  });
  const format = Number(stated);
  if (!(format >= 1)) throw new Error('it is no patchtrail archive: its table "meta" names no format');
  if (format > MIGRATIONS.length) {
    throw new Error(
      `the archive has format ${format}, and this release reads up to ${MIGRATIONS.length}; upgrade patchtrail`,
    );
  }
  return format;
}

async function migrate(store: Store): Promise<void> {
  if ((await formatOf(store, store.read)) === MIGRATIONS.length) return;
  await store.write(async (db) => {
    // Read again under the lock: another process may have been first.
    for (const step of MIGRATIONS.slice(await formatOf(store, db))) await step(db, store);
    await writeMeta(db, 'format', String(MIGRATIONS.length));
  });
}

/** Connects and takes a first step. If either fails, nothing stays open and the error names the archive. */
async function opening<Opened>(
  location: StoreLocation,
  prepare: (store: Store) => Promise<Opened>,
  options?: { readonly: boolean },
): Promise<Opened> {
  let store: Store | undefined;
  try {
    store = await connect(location, options);
    return await prepare(store);
  } catch (error) {
    await store?.close();
    const reason = asError(error).message;
    const Failure = error instanceof Outage ? Outage : Error;
    throw new Failure(`cannot open the archive ${describeLocation(location)}: ${reason}`, { cause: error });
  }
}

/** Opens an archive, creating or migrating it as needed. */
export function openStore(location: StoreLocation): Promise<Store> {
  return opening(location, (store) => migrate(store).then(() => store));
}

function openAsItIs(location: StoreLocation): Promise<{ store: Store; format: number }> {
  const withFormat = async (store: Store) => ({ store, format: await formatOf(store, store.read) });
  return opening(location, withFormat, { readonly: true });
}

/** Looks without creating or changing anything. */
export async function hasArchive(location: StoreLocation): Promise<boolean> {
  if ('file' in location && !(existsSync(location.file) && statSync(location.file).size > 0)) return false;
  const { store, format } = await openAsItIs(location);
  await store.close();
  return format > 0;
}

/** Reads a SQLite archive and leaves it as it is, so that the release that wrote a backup can still use it. */
export async function withReadOnlyArchive<Result>(
  file: string,
  work: (store: Store) => Promise<Result>,
): Promise<Result> {
  const { store, format } = await openAsItIs({ file });
  let scratch: string | undefined;
  try {
    if (format === MIGRATIONS.length) return await work(store);
    scratch = mkdtempSync(join(tmpdir(), 'patchtrail-'));
    const copy = join(scratch, 'archive');
    await store.saveAs?.(copy);
    const migrated = await openStore({ file: copy });
    return await work(migrated).finally(() => migrated.close());
  } finally {
    await store.close();
    if (scratch) rmSync(scratch, { recursive: true, force: true });
  }
}
