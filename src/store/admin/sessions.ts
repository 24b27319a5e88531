import type { Row } from '../durable-schema.ts';
import type { Database } from '../schema.ts';
import type { TokenRow } from './tokens.ts';

export async function insertSession(db: Database, session: Row<'sessions'>): Promise<void> {
  await db.insertInto('sessions').values(session).execute();
}

/** Finds the token behind a session, unless the session has expired or the token is revoked. */
export function findSessionToken(db: Database, sha256: string, now: number): Promise<TokenRow | undefined> {
  return db
    .selectFrom('sessions')
    .innerJoin('tokens', 'tokens.id', 'sessions.token')
    .selectAll('tokens')
    .where('sessions.sha256', '=', sha256)
    .where('expires', '>', now)
    .where('revoked', 'is', null)
    .executeTakeFirst();
}

/** Deletes a session, and with it all that have expired. */
export async function deleteSession(db: Database, sha256: string, now: number): Promise<void> {
  await db
    .deleteFrom('sessions')
    .where((eb) => eb.or([eb('sha256', '=', sha256), eb('expires', '<=', now)]))
    .execute();
}
