import { hash, randomBytes } from 'node:crypto';
import {
  findValidToken,
  insertToken,
  loadTokens,
  markRevoked,
  type TokenRow,
} from '../../store/admin/tokens.ts';
import type { Store } from '../../store/dialect/dialect.ts';
import type { TokenScope } from '../../store/durable-schema.ts';
import type { Database } from '../../store/schema.ts';
import { BadInput, NotFound } from '../errors.ts';
import { toIso } from '../read/time.ts';
import { inTransaction } from '../transaction.ts';

export interface Token {
  name: string;
  scopes: TokenScope[];
  created: string;
  revoked: string | null;
}

function toToken({ name, scopes, created, revoked }: TokenRow): Token {
  return {
    name,
    scopes: scopes.split(',') as TokenScope[],
    created: toIso(created),
    revoked: toIso(revoked),
  };
}

/** The token has 256 random bits, so a slow or salted hash would add nothing. */
const hashToken = (token: string) => hash('sha256', token);

/** Returns the new token itself, which cannot be shown again because only its hash is stored. */
export async function createToken(
  store: Store,
  name: string,
  scopes: TokenScope[],
): Promise<Token & { token: string }> {
  if (!/^[^\p{C}]{1,100}$/u.test(name))
    throw new BadInput('expected a token name of 1 to 100 printable characters');
  return inTransaction(store, async ({ db, now }) => {
    if (await findValidToken(db, 'name', name))
      throw new BadInput(`a token named "${name}" already exists; revoke it or choose another name`);
    const token = `pt_${randomBytes(32).toString('base64url')}`;
    const row = await insertToken(db, {
      name,
      sha256: hashToken(token),
      scopes: scopes.join(),
      created: now,
      revoked: null,
    });
    return { ...toToken(row), token };
  });
}

export async function listTokens(db: Database): Promise<Token[]> {
  return (await loadTokens(db)).map(toToken);
}

export function revokeToken(store: Store, name: string): Promise<void> {
  return inTransaction(store, async ({ db, now }) => {
    const row = await findValidToken(db, 'name', name);
    // The name is not repeated, since someone may have typed the token itself.
    if (!row) throw new NotFound('no valid token has this name; "patchtrail token list" shows the names');
    await markRevoked(db, row.id, now);
  });
}

/** Looks up a token that a client presented. Returns undefined if it is unknown or revoked. */
export async function authenticate(db: Database, token: string): Promise<Token | undefined> {
  const row = await findValidToken(db, 'sha256', hashToken(token));
  return row && toToken(row);
}
