import type { Row } from '../durable-schema.ts';
import type { Database } from '../schema.ts';

export type TokenRow = Row<'tokens'>;

export function insertToken(db: Database, token: Omit<TokenRow, 'id'>): Promise<TokenRow> {
  return db.insertInto('tokens').values(token).returningAll().executeTakeFirstOrThrow();
}

export function loadTokens(db: Database): Promise<TokenRow[]> {
  return db.selectFrom('tokens').selectAll().orderBy('id').execute();
}

export function findValidToken(
  db: Database,
  column: 'id' | 'name' | 'sha256',
  value: string | number,
): Promise<TokenRow | undefined> {
  return db
    .selectFrom('tokens')
    .selectAll()
    .where(column, '=', value)
    .where('revoked', 'is', null)
    .executeTakeFirst();
}

export function findInvitedToken(db: Database, email: string): Promise<TokenRow | undefined> {
  return db
    .selectFrom('tokens')
    .selectAll()
    .where((eb) => eb.and({ email, is_invited: 1, revoked: null }))
    .executeTakeFirst();
}

export async function markRevoked(db: Database, id: number, revoked: number): Promise<void> {
  await db.updateTable('tokens').set({ revoked }).where('id', '=', id).execute();
}
