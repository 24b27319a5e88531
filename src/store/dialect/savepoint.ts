import { sql } from 'kysely';
import type { Database } from '../schema.ts';
import { isOutage } from './dialect.ts';

/** Runs part of a transaction that may fail. PostgreSQL would otherwise refuse all that follows. */
export async function withSavepoint<Result>(db: Database, work: () => Promise<Result>): Promise<Result> {
  await sql`savepoint part`.execute(db);
  const result = await work().catch(async (error: unknown) => {
    // After an outage the whole transaction is lost, and a second failure would hide the first.
    if (!isOutage(error)) await sql`rollback to savepoint part`.execute(db);
    throw error;
  });
  await sql`release savepoint part`.execute(db);
  return result;
}
