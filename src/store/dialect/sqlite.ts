import { appendFileSync, existsSync, mkdirSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  CompiledQuery,
  Kysely,
  sql,
  SqliteDialect,
  SqliteDriver,
  type DatabaseConnection,
  type SqliteDatabase,
  type SqliteStatement,
} from 'kysely';
import { LRUCache } from 'lru-cache';
import { IS_BACKUP_KEY } from '../meta.ts';
import type { Database, Schema } from '../schema.ts';
import { isOutage, Outage, type OpenDatabase } from './dialect.ts';
import { watchChanges } from './edition.ts';
import { PaddingCompiler } from './sqlite-compiler.ts';
import { connect, type Connection } from './sqlite-connection.ts';
import { pauseBetweenStatements } from './sqlite-pauses.ts';
import { sqliteFullText } from './sqlite-full-text.ts';

const LOCK_WAIT_MS = 60_000;
const LOCK_RETRY_MS = 5;
/** A reader meets a lock only for a moment, as when the log is recovered after a crash. */
const READER_LOCK_WAIT_MS = 5000;

function codeOf(error: unknown): string {
  return typeof error === 'object' && error !== null && 'code' in error ? String(error.code) : '';
}

/** SQLite's own wait for a lock would block the event loop, and with it every request. */
async function whenUnlocked(attempt: () => unknown): Promise<void> {
  const deadline = Date.now() + LOCK_WAIT_MS;
  for (;;) {
    try {
      await attempt();
      return;
    } catch (error) {
      if (!codeOf(error).startsWith('SQLITE_BUSY') || Date.now() > deadline) throw error;
      await sleep(LOCK_RETRY_MS);
    }
  }
}

/** A plain BEGIN takes the write lock late, and fails if another process wrote in between. */
class WritingDriver extends SqliteDriver {
  override beginTransaction(connection: DatabaseConnection): Promise<void> {
    return whenUnlocked(() => connection.executeQuery(CompiledQuery.raw('begin immediate')));
  }

  /** On a full disk SQLite has rolled back by itself, and a second failure would hide the first. */
  override rollbackTransaction(connection: DatabaseConnection): Promise<void> {
    return super.rollbackTransaction(connection).catch(() => undefined);
  }
}

/** Kysely prepares each statement anew, which takes longer than running most of them. */
function reusingStatements(database: Connection): SqliteDatabase {
  const statements = new LRUCache<string, SqliteStatement>({
    max: 500,
    memoMethod: (text) => database.prepare(text),
  });
  return { prepare: (text) => statements.memo(text), close: () => database.close() };
}

function dialectFor(connection: Connection, Driver: typeof SqliteDriver): SqliteDialect {
  const config = { database: reusingStatements(connection) };
  return Object.assign(new SqliteDialect(config), {
    createDriver: () => new Driver(config),
    createQueryCompiler: () => new PaddingCompiler(),
  });
}

/** An archive in use has a write-ahead log, and a backup has none until it is opened for writing. */
function markIfBackup(connection: Connection): void {
  const isBackup = `select 1 from pragma_journal_mode, pragma_table_info('raw_mails') where journal_mode <> 'wal'`;
  if (connection.prepare(isBackup).all([]).length > 0)
    connection.exec(`insert or ignore into meta (key, value) values ('${IS_BACKUP_KEY}', '1')`);
}

async function openForWriting(file: string): Promise<Connection> {
  if (statSync(dirname(file), { throwIfNoEntry: false })?.isFile())
    throw new Error(`${dirname(file)} is a file, where the archive's folder should be`);
  mkdirSync(dirname(file), { recursive: true });
  // It holds the webhooks' secrets. SQLite gives its log the same mode.
  if (!existsSync(file)) appendFileSync(file, '', { mode: 0o600 });
  const writing = connect(file, { readonly: false, timeout: 0 });
  await whenUnlocked(() => {
    markIfBackup(writing);
    writing.exec('pragma page_size = 16384');
    writing.exec('pragma journal_mode = wal');
    // The archive may hold the only copy of a mail, so a commit must survive a power cut.
    writing.exec('pragma synchronous = full');
    writing.exec('pragma cache_size = -65536');
    writing.exec('pragma wal_autocheckpoint = 2000');
    writing.exec('pragma journal_size_limit = 67108864');
    writing.exec('pragma temp_store = memory');
  });
  return writing;
}

function openForReading(file: string): Connection {
  const reading = connect(file, { readonly: true, timeout: READER_LOCK_WAIT_MS });
  // Each process has a cache of its own, which any commit empties. The system's serves them all.
  reading.exec('pragma cache_size = -16384');
  reading.exec('pragma temp_store = memory');
  return reading;
}

export async function openSqlite(file: string, { readonly = false } = {}): Promise<OpenDatabase> {
  const writing = readonly ? openForReading(file) : await openForWriting(file);
  const reading = openForReading(file);

  const dialect = dialectFor(writing, WritingDriver);
  const changes = watchChanges();
  const writer = new Kysely<Schema>({ dialect, log: changes.log, plugins: [pauseBetweenStatements] });
  const read = new Kysely<Schema>({ dialect: dialectFor(reading, SqliteDriver) });
  const asOutage = (error: unknown): never => {
    const code = codeOf(error);
    if (!(error instanceof Error && isOutage(error)) || error instanceof Outage) throw error;
    const hint = code.startsWith('SQLITE_IOERR') ? ' (is the disk full?)' : '';
    throw new Outage(`cannot write to the archive: ${error.message}${hint}`, { cause: error });
  };
  async function scrub(db: Database): Promise<void> {
    // The full-text index keeps a deleted mail's words until it is merged, and free pages keep anything.
    const steps = [
      "insert into search (search) values ('optimize')",
      "insert into ranked (ranked) values ('optimize')",
      'pragma temp_store = file',
      'vacuum',
      'pragma temp_store = memory',
    ];
    for (const step of steps) await whenUnlocked(() => sql.raw(step).execute(db));
    await whenUnlocked(() => {
      const [{ busy }] = writing.prepare('pragma wal_checkpoint(truncate)').all([]) as [{ busy: number }];
      if (busy) throw Object.assign(new Error('a reader holds the log open'), { code: 'SQLITE_BUSY' });
    });
  }
  async function isLocked(): Promise<boolean> {
    try {
      writing.exec('begin immediate; rollback');
      return false;
    } catch (error) {
      return codeOf(error).startsWith('SQLITE_BUSY');
    }
  }
  const fullText = sqliteFullText(writing);
  return {
    read,
    write: (work) =>
      writer
        .transaction()
        .execute((db) => changes.publishing(db, () => work(db, fullText)))
        .catch(asOutage),
    isLocked,
    snapshot: (work) => read.transaction().execute(work),
    fullText,
    columnTypes: {
      integer: 'integer',
      bytes: 'blob',
      text: sql`text`,
      serialKey: sql`integer primary key autoincrement`,
      keyOnlyTable: sql`without rowid`,
    },
    hasTable: async (db, name) =>
      (await sql`select 1 from sqlite_schema where name = ${name}`.execute(db)).rows.length > 0,
    async lastSerial(db, table) {
      const last = sql<{ seq: number }>`select seq from sqlite_sequence where name = ${table}`;
      return (await last.execute(db)).rows[0]?.seq ?? 0;
    },
    async continueSerial(db, table, last) {
      await sql`delete from sqlite_sequence where name = ${table}`.execute(db);
      await sql`insert into sqlite_sequence values (${table}, ${BigInt(last)})`.execute(db);
    },
    async saveAs(copy) {
      await sql`vacuum into ${copy}`.execute(read);
    },
    scrub: () => writer.connection().execute(scrub).catch(asOutage),
    isOutage,
    async close() {
      // The writer goes last, since the last connection folds the log back into the file.
      reading.close();
      writing.close();
    },
  };
}
