import { reasonOf } from '../common/reason.ts';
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

async function connect(location: StoreLocation): Promise<Store> {
  return 'file' in location
    ? (await import('./dialect/sqlite.ts')).openSqlite(location.file)
    : (await import('./dialect/postgres.ts')).openPostgres(location.url);
}

async function formatOf(store: Store, db: Database): Promise<number> {
  const format = (await store.hasTable(db, 'meta')) ? Number(await readMeta(db, 'format')) : 0;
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

/** Opens an archive, creating or migrating it as needed. */
export async function openStore(location: StoreLocation): Promise<Store> {
  let store: Store | undefined;
  try {
    store = await connect(location);
    await migrate(store);
    return store;
  } catch (error) {
    await store?.close();
    const reason = reasonOf(error);
    const Failure = error instanceof Outage ? Outage : Error;
    throw new Failure(`cannot open the archive ${describeLocation(location)}: ${reason}`, { cause: error });
  }
}
