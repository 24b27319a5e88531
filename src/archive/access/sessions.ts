// A session stands in a browser for a token, or for an address that a mailed link has proven. It is stored, so it
// outlasts a restart and holds in every API process.
import { deleteSession, findSession, insertSession } from '../../store/admin/sessions.ts';
import { findValidToken } from '../../store/admin/tokens.ts';
import type { Store } from '../../store/dialect/dialect.ts';
import type { Row } from '../../store/durable-schema.ts';
import type { Database } from '../../store/schema.ts';
import { DAY_MS } from '../../store/time.ts';
import type { Writing } from '../settle/subscriber.ts';
import { inTransaction } from '../transaction.ts';
import { createSecret, hashSecret, toToken, type Token } from './tokens.ts';

/** A maintainer signs in about once a month, and a forgotten browser does not stay signed in for ever. */
export const SESSION_MS = 30 * DAY_MS;

export interface Session {
  token: Token | undefined;
  address: string | null;
}

/** Returns the secret of a new session, which replaces the `former` one. */
export async function replaceSession(
  { db, now }: Writing,
  holder: Pick<Row<'sessions'>, 'token' | 'address'>,
  former: string,
): Promise<string> {
  const secret = createSecret();
  await deleteSession(db, hashSecret(former), now);
  await insertSession(db, { ...holder, sha256: hashSecret(secret), expires: now + SESSION_MS });
  return secret;
}

/** Returns undefined if the token is not valid. */
export async function startSession(store: Store, token: string, former = ''): Promise<string | undefined> {
  const row = await findValidToken(store.read, 'sha256', hashSecret(token));
  return row && inTransaction(store, (tx) => replaceSession(tx, { token: row.id, address: null }, former));
}

export async function resumeSession(
  db: Database,
  secret: string,
  now = Date.now(),
): Promise<Session | undefined> {
  const row = await findSession(db, hashSecret(secret), now);
  if (!row) return undefined;
  if (row.token === null) return { token: undefined, address: row.address };
  const token = await findValidToken(db, 'id', row.token);
  return token && { token: toToken(token), address: row.address };
}

export function endSession(store: Store, secret: string): Promise<void> {
  return inTransaction(store, ({ db, now }) => deleteSession(db, hashSecret(secret), now));
}
