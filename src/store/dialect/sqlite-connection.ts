import type { SqliteStatement } from 'kysely';

/** A connection to a SQLite file. Its errors have SQLite's name for them, such as `SQLITE_BUSY`, as their `code`. */
export interface Connection {
  prepare(text: string): SqliteStatement;
  /** Runs statements and discards their rows. */
  exec(text: string): unknown;
  close(): void;
}

export interface ConnectionOptions {
  readonly: boolean;
  /** How many milliseconds SQLite itself waits for a lock. */
  timeout: number;
}

export type Connect = (file: string, options: ConnectionOptions) => Connection;

/** Node 22.14 is the first with this version of Node-API. An older one crashes when it loads better-sqlite3. */
const BETTER_SQLITE3_NODE_API = 10;

async function loadBetterSqlite3(): Promise<Connect> {
  const { default: Sqlite } = await import('better-sqlite3');
  // The first connection loads the binary.
  new Sqlite(':memory:').close();
  return (file, options) => new Sqlite(file, options);
}

/** Both drivers carry their binaries in their packages, so neither needs a compiler or an install script. */
async function loadDriver(): Promise<Connect> {
  if (Number(process.versions.napi) >= BETTER_SQLITE3_NODE_API) {
    // It is an optional package, and its binary needs a newer glibc than the fallback's does.
    const preferred = await loadBetterSqlite3().catch(() => undefined);
    if (preferred) return preferred;
  }
  try {
    const { connectWithFallback } = await import('./sqlite-fallback.ts');
    return connectWithFallback;
  } catch (cause) {
    const reason = String(cause).split('\n', 1)[0];
    throw new Error(
      `SQLite cannot be loaded on ${process.platform} ${process.arch} (${reason}). To compile it, install Python, make and a C++ compiler, and run "npx node-gyp rebuild" in the folder node_modules/@photostructure/sqlite. Or set DATABASE_URL to use PostgreSQL`,
      { cause },
    );
  }
}

export const connect = await loadDriver();
