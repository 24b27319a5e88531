// A session stands in for a token in a browser. It is stored, so it outlasts a restart and holds in every API process.
import { randomBytes } from 'node:crypto';
import { deleteSession, findSessionToken, insertSession } from '../../store/admin/sessions.ts';
import { findValidToken } from '../../store/admin/tokens.ts';
import type { Store } from '../../store/dialect/dialect.ts';
import type { Database } from '../../store/schema.ts';
import { DAY_MS } from '../../store/time.ts';
import { inTransaction } from '../transaction.ts';
import { hashSecret, toToken, type Token } from './tokens.ts';

/** A maintainer signs in about once a month, and a forgotten browser does not stay signed in for ever. */
export const SESSION_MS = 30 * DAY_MS;

/** Returns the secret of a new session, which replaces the `former` one. Returns undefined if the token is not valid. */
export async function startSession(store: Store, token: string, former = ''): Promise<string | undefined> {
  const row = await findValidToken(store.read, 'sha256', hashSecret(token));
  if (!row) return undefined;
  const secret = randomBytes(32).toString('base64url');
  await inTransaction(store, async ({ db, now }) => {
    await deleteSession(db, hashSecret(former), now);
    await insertSession(db, { sha256: hashSecret(secret), token: row.id, expires: now + SESSION_MS });
  });
  return secret;
}

export async function resumeSession(
  db: Database,
  secret: string,
  now = Date.now(),
): Promise<Token | undefined> {
  const row = await findSessionToken(db, hashSecret(secret), now);
  return row && toToken(row);
}

export function endSession(store: Store, secret: string): Promise<void> {
  return inTransaction(store, ({ db, now }) => deleteSession(db, hashSecret(secret), now));
}
