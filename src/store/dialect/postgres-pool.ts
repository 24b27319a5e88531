import type { PostgresPool, PostgresPoolClient } from 'kysely';
import pg from 'pg';
import { Outage } from './dialect.ts';

const CONNECT_TIMEOUT_MS = 10_000;
/** The classes of SQLSTATE that speak of the server or the connection, and not of a statement. */
const OUTAGE = /^(?:08|25006|25P03|28|3D|40|53|55|57|58|XX)/;
const TYPES = new pg.TypeOverrides();
// No stored number passes 53 bits.
TYPES.setTypeParser(pg.types.builtins.INT8, Number);

function asOutage(error: unknown): never {
  if (!(error instanceof Error) || (error instanceof pg.DatabaseError && !OUTAGE.test(error.code ?? '')))
    throw error;
  const reason = error.message || ('code' in error ? String(error.code) : error.name);
  throw new Outage(`PostgreSQL is not available: ${reason}`, { cause: error });
}

function guarded(client: pg.PoolClient): PostgresPoolClient {
  let isBroken = false;
  const query = async (text: string, values: readonly unknown[]) => {
    try {
      // PostgreSQL refuses NUL in text.
      return await client.query(
        text,
        values.map((value) => (typeof value === 'string' ? value.replaceAll('\0', '\ufffd') : value)),
      );
    } catch (error) {
      isBroken ||= text === 'rollback' || !(error instanceof pg.DatabaseError) || error.severity !== 'ERROR';
      // A rollback on a lost connection would hide why it was lost.
      return text === 'rollback' ? { command: 'ROLLBACK', rowCount: 0, rows: [] } : asOutage(error);
    }
  };
  // The type also has a form for cursors, which are not used.
  return { query, release: () => client.release(isBroken) } as unknown as PostgresPoolClient;
}

/** Connections that each run `setup` first, and whose loss is an `Outage`. */
export function createPool(url: string, max: number, setup: string): PostgresPool {
  const pool = new pg.Pool({
    connectionString: url,
    max,
    types: TYPES,
    keepAlive: true,
    keepAliveInitialDelayMillis: 10_000,
    connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
    idleTimeoutMillis: 60_000,
    fallback_application_name: 'patchtrail',
  });
  // The query in hand fails with the same error, and an idle connection is simply replaced.
  const ignore = () => undefined;
  pool.on('error', ignore).on('connect', (client) => client.on('error', ignore));
  const ready = new WeakSet<pg.PoolClient>();
  return {
    async connect() {
      const client = await pool.connect().catch(asOutage);
      if (!ready.has(client))
        await client.query(setup).catch((error: unknown) => {
          client.release(true);
          asOutage(error);
        });
      ready.add(client);
      return guarded(client);
    },
    end: () => pool.end(),
  };
}
