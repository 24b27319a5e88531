// The driver for Node before 22.14. Version 1 of @photostructure/sqlite is the last that supports Node 20.
// This file makes it behave as better-sqlite3 does, and can go when Node 20 is dropped.
import { DatabaseSync, type StatementSyncInstance } from '@photostructure/sqlite';
import type { SqliteStatement } from 'kysely';
import type { Connect } from './sqlite-connection.ts';

/** The driver gives no code for an error that comes while it reads rows. These are the ones that mean an outage. */
const CODE_BY_MESSAGE = Object.entries({
  SQLITE_BUSY: /^database is locked/,
  SQLITE_LOCKED: /^database (?:table|schema) is locked/,
  SQLITE_FULL: /^database or disk is full/,
  SQLITE_IOERR: /^disk I\/O error/,
  SQLITE_READONLY: /^attempt to write a readonly database/,
  SQLITE_CANTOPEN: /^unable to open database file/,
  SQLITE_CORRUPT: /^(?:database disk image is malformed|malformed database schema|fts5: corrupt)/,
  SQLITE_NOMEM: /^out of memory/,
  SQLITE_NOTADB: /^file is not a database/,
  SQLITE_PROTOCOL: /^locking protocol/,
});

function withSqliteCode<Result>(call: () => Result): Result {
  try {
    return call();
  } catch (thrown) {
    const error = thrown as Error & { sqliteCodeName?: string };
    const code = error.sqliteCodeName ?? CODE_BY_MESSAGE.find(([, text]) => text.test(error.message))?.[0];
    throw code ? Object.assign(new Error(error.message, { cause: error }), { code }) : error;
  }
}

/** The driver would cut text off at a NUL. It is replaced as it is for PostgreSQL. */
const toParameter = (value: unknown) =>
  typeof value === 'string' && value.includes('\0') ? value.replaceAll('\0', '\ufffd') : value;

/** The only objects that the driver returns are blobs, as plain byte arrays. */
function fromColumn(value: unknown): unknown {
  if (typeof value !== 'object' || value === null) return value;
  const { buffer, byteOffset, byteLength } = value as Uint8Array;
  return Buffer.from(buffer, byteOffset, byteLength);
}

function adaptStatement(statement: StatementSyncInstance): SqliteStatement {
  const columnNames = () => statement.columns().map(({ name }) => name);
  // Until it has run, a statement may have the names from before a migration.
  let names: string[] = [];
  // Building the rows here takes less than half the time that the driver takes.
  statement.setReturnArrays(true);
  function toRow(values: unknown[]) {
    // A migration can add a column to `select *`.
    if (values.length !== names.length) names = columnNames();
    const row: Record<string, unknown> = {};
    for (let column = 0; column < names.length; column++) row[names[column]!] = fromColumn(values[column]);
    return row;
  }
  const all = (parameters: readonly unknown[]) =>
    withSqliteCode(() => statement.all(...parameters.map(toParameter))).map(toRow);
  return {
    reader: columnNames().length > 0,
    all,
    iterate: (parameters) => all(parameters).values(),
    run: (parameters) => withSqliteCode(() => statement.run(...parameters.map(toParameter))),
  };
}

export const connectWithFallback: Connect = (file, { readonly, timeout }) => {
  const database = withSqliteCode(() => new DatabaseSync(file, { readOnly: readonly, timeout }));
  return {
    prepare: (text) => adaptStatement(withSqliteCode(() => database.prepare(text))),
    exec: (text) => withSqliteCode(() => database.exec(text)),
    close() {
      if (!database.isOpen) return;
      // The file stays open until its statements are garbage-collected, so do now what closing would do.
      try {
        if (database.isTransaction) database.exec('rollback');
        if (!readonly) database.exec('pragma wal_checkpoint(truncate)');
      } catch {
        // As when SQLite closes a file, a log that cannot be folded in stays for the next start.
      }
      database.close();
    },
  };
};
