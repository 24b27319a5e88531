import type { PostgresPool, PostgresPoolClient } from 'kysely';
import pg from 'pg';
import { Outage } from './dialect.ts';
import { connectionAttempts, isWorthOtherAttempt, lacksTls } from './postgres-tls.ts';

const CONNECT_TIMEOUT_MS = 10_000;
const KEEP_ALIVE_DELAY_MS = 10_000;
const IDLE_TIMEOUT_MS = 60_000;
/** These SQLSTATE codes report a fault of the server or the connection, and not of a statement. */
const OUTAGE = /^(?:08|25006|25P03|28|3D|40|53|55|57|58|XX)/;
const TYPES = new pg.TypeOverrides();
// No stored number exceeds 53 bits.
TYPES.setTypeParser(pg.types.builtins.INT8, Number);

function rethrowOutage(error: unknown): never {
  if (!(error instanceof Error) || (error instanceof pg.DatabaseError && !OUTAGE.test(error.code ?? '')))
    throw error;
  const reason = error.message || ('code' in error ? String(error.code) : error.name);
  throw new Outage(`PostgreSQL is not available: ${reason}`, { cause: error });
}

/** PostgreSQL refuses NUL in text. */
function withoutNul(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withoutNul);
  return typeof value === 'string' ? value.replaceAll('\0', '\ufffd') : value;
}

function guarded(client: pg.PoolClient): PostgresPoolClient {
  let isBroken = false;
  const query = async (text: string, values: readonly unknown[]) => {
    try {
      return await client.query(text, values.map(withoutNul));
    } catch (error) {
      isBroken ||= text === 'rollback' || !(error instanceof pg.DatabaseError) || error.severity !== 'ERROR';
      // A rollback on a lost connection would hide why it was lost.
      return text === 'rollback' ? { command: 'ROLLBACK', rowCount: 0, rows: [] } : rethrowOutage(error);
    }
  };
  // The type also has a form for cursors, which are not used.
  return { query, release: () => client.release(isBroken) } as unknown as PostgresPoolClient;
}

function createDriverPool(url: string, max: number): pg.Pool {
  const pool = new pg.Pool({
    connectionString: url,
    max,
    types: TYPES,
    keepAlive: true,
    keepAliveInitialDelayMillis: KEEP_ALIVE_DELAY_MS,
    connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
    idleTimeoutMillis: IDLE_TIMEOUT_MS,
    fallback_application_name: 'patchtrail',
  });
  // The running query fails with the same error, and an idle connection is simply replaced.
  const ignore = () => undefined;
  return pool.on('error', ignore).on('connect', (client) => client.on('error', ignore));
}

/** Creates a pool whose connections run `setup` first. A lost connection throws `Outage`. */
export function createPool(url: string, max: number, setup: string): PostgresPool {
  const pools = connectionAttempts(url, process.env).map((attempt) => createDriverPool(attempt, max));
  let [current, other] = pools as [pg.Pool, pg.Pool?];
  async function connect(): Promise<pg.PoolClient> {
    const [first, second] = [current, other];
    try {
      return await first.connect();
    } catch (error) {
      if (!second || !isWorthOtherAttempt(error)) throw error;
      const client = await second.connect().catch((next: unknown) => {
        throw lacksTls(next) ? error : next;
      });
      [current, other] = [second, first];
      return client;
    }
  }
  const ready = new WeakSet<pg.PoolClient>();
  return {
    async connect() {
      const client = await connect().catch(rethrowOutage);
      if (!ready.has(client))
        await client.query(setup).catch((error: unknown) => {
          client.release(true);
          rethrowOutage(error);
        });
      ready.add(client);
      return guarded(client);
    },
    async end() {
      await Promise.all(pools.map((pool) => pool.end()));
    },
  };
}
