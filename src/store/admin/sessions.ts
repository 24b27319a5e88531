import type { Row } from '../durable-schema.ts';
import type { Database } from '../schema.ts';

export async function insertSession(db: Database, session: Row<'sessions'>): Promise<void> {
  await db.insertInto('sessions').values(session).execute();
}

export function findSession(db: Database, sha256: string, now: number): Promise<Row<'sessions'> | undefined> {
  return db
    .selectFrom('sessions')
    .selectAll()
    .where('sha256', '=', sha256)
    .where('expires', '>', now)
    .executeTakeFirst();
}

/** Deletes a session, and with it all that have expired. */
export async function deleteSession(db: Database, sha256: string, now: number): Promise<void> {
  await db
    .deleteFrom('sessions')
    .where((eb) => eb.or([eb('sha256', '=', sha256), eb('expires', '<=', now)]))
    .execute();
}
