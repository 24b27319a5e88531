import { existsSync, mkdtempSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { asError } from 'catch-unknown';
import { resumeFromBackup } from './admin/restored.ts';
import { Outage, type Store } from './dialect/dialect.ts';
import { IS_BACKUP_KEY, readMeta, writeMeta } from './meta.ts';
import { createFormat1 } from './migrations/format-1.ts';
import { upgradeToFormat2 } from './migrations/format-2/index.ts';
import { upgradeToFormat3 } from './migrations/format-3/index.ts';
import type { Database } from './schema.ts';

/** A SQLite file lies in its data folder. */
export type StoreLocation = { file: string } | { url: string; dataFolder: string };

/** The step at index N takes an archive from format N to N + 1. A released step never changes. */
const MIGRATIONS = [createFormat1, upgradeToFormat2, upgradeToFormat3];

/** Names an archive for messages, without the password in its URL. */
export function describeLocation(location: StoreLocation): string {
  if ('file' in location) return location.file;
  const { protocol, host, pathname } = new URL(location.url);
  return `${protocol}//${host}${pathname}`;
}

async function connect(location: StoreLocation, options?: { readonly: boolean }): Promise<Store> {
  if ('file' in location) {
    const { openSqlite } = await import('./dialect/sqlite.ts');
    return { ...(await openSqlite(location.file, options)), dataFolder: dirname(location.file) };
  }
  const { openPostgres } = await import('./dialect/postgres.ts');
  return { ...(await openPostgres(location.url)), dataFolder: location.dataFolder };
}

/** Returns the archive's format, or 0 if there is no archive yet. */
async function formatOf(store: Store, db: Database): Promise<number> {
  if (!(await store.hasTable(db, 'meta'))) return 0;
  const stated = await readMeta(db, 'format').catch((error: unknown) => {
    if (store.isOutage(error)) throw error;
    throw new Error(`its table "meta" cannot be read as an archive's: ${asError(error).message}`, {
      cause: error,
    });
  });
  const format = Number(stated);
  if (!(format >= 1)) throw new Error('expected a patchtrail archive, but its table "meta" names no format');
  if (format > MIGRATIONS.length) {
    throw new Error(
      `the archive has format ${format}, and this release reads up to ${MIGRATIONS.length}; upgrade patchtrail`,
    );
  }
  return format;
}

async function migrate(store: Store): Promise<void> {
  const isCurrent = (await formatOf(store, store.read)) === MIGRATIONS.length;
  if (isCurrent && !(await readMeta(store.read, IS_BACKUP_KEY))) return;
  await store.write(async (db) => {
    // The format is read again under the lock, since another process may have migrated first.
    for (const step of MIGRATIONS.slice(await formatOf(store, db))) await step(db, store);
    await writeMeta(db, 'format', String(MIGRATIONS.length));
    if (await readMeta(db, IS_BACKUP_KEY)) await resumeFromBackup(db, store);
  });
}

/** Connects and runs `prepare`. If either fails, nothing stays open and the error names the archive. */
async function connectAndPrepare<Opened>(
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
  return connectAndPrepare(location, (store) => migrate(store).then(() => store));
}

function openReadOnly(location: StoreLocation): Promise<{ store: Store; format: number }> {
  const withFormat = async (store: Store) => ({ store, format: await formatOf(store, store.read) });
  return connectAndPrepare(location, withFormat, { readonly: true });
}

/** Tells whether an archive exists, without creating or changing anything. */
export async function hasArchive(location: StoreLocation): Promise<boolean> {
  if ('file' in location && !(existsSync(location.file) && statSync(location.file).size > 0)) return false;
  const { store, format } = await openReadOnly(location);
  await store.close();
  return format > 0;
}

/** Reads a SQLite archive and leaves it as it is, so that the release that wrote a backup can still use it. */
export async function withReadOnlyArchive<Result>(
  file: string,
  work: (store: Store) => Promise<Result>,
): Promise<Result> {
  const { store, format } = await openReadOnly({ file });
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
