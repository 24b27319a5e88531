import { hash, randomBytes } from 'node:crypto';
import {
  findInvitedToken,
  findValidToken,
  insertToken,
  loadTokens,
  markRevoked,
  type TokenRow,
} from '../../store/admin/tokens.ts';
import type { Store } from '../../store/dialect/dialect.ts';
import type { TokenScope } from '../../store/durable-schema.ts';
import { bit, type Database } from '../../store/schema.ts';
import { BadInput, NotFound } from '../errors.ts';
import { isByAddress } from '../phrases/actor.ts';
import { toIso } from '../phrases/time.ts';
import { inTransaction, type Transaction } from '../transaction.ts';

export interface Token {
  name: string;
  scopes: TokenScope[];
  created: string;
  revoked: string | null;
  email: string | null;
  /** The lists that it may write on. Null means all. */
  lists: string[] | null;
}

export function hasScope({ scopes }: Token, scope: TokenScope): boolean {
  return scopes.includes(scope) || scopes.includes('admin');
}

export function toToken({ name, scopes, created, revoked, email, lists }: TokenRow): Token {
  return {
    name,
    scopes: scopes.split(',') as TokenScope[],
    created: toIso(created),
    revoked: toIso(revoked),
    email,
    lists: lists?.split(',') ?? null,
  };
}

export const createSecret = () => randomBytes(32).toString('base64url');

/** A token, a session or a link has 256 random bits, so a slow or salted hash would add nothing. */
export const hashSecret = (secret: string) => hash('sha256', secret);

/** Takes a bare address, or one as git writes it after a name. */
export function parseEmail(typed: string): string {
  const email = (/<([^<>]*)>\s*$/.exec(typed)?.[1] ?? typed).trim().toLowerCase();
  if (!/^[^\s\p{C}@<>",]{1,100}@[^\s\p{C}@<>",]{1,200}$/u.test(email))
    throw new BadInput(`expected an address such as ada@example.org, got "${typed}"`);
  return email;
}

interface TokenOptions {
  email?: string;
  lists?: string[];
  isInvited?: boolean;
}

export async function addToken(
  tx: Transaction,
  name: string,
  scopes: TokenScope[],
  { email, lists = [], isInvited }: TokenOptions = {},
): Promise<Token & { token: string }> {
  const { db, now } = tx;
  if (!/^[^\p{C}]{1,100}$/u.test(name))
    throw new BadInput('expected a token name of 1 to 100 printable characters');
  if (isByAddress(name))
    throw new BadInput(`the history keeps names such as "${name}" for people without a token`);
  if (await findValidToken(db, 'name', name))
    throw new BadInput(`a token named "${name}" already exists; revoke it or choose another name`);
  const address = email === undefined ? null : parseEmail(email);
  const invited = isInvited && address && (await findInvitedToken(db, address));
  if (invited)
    throw new BadInput(`${address} is already invited as "${invited.name}", and can sign in by mail`);
  const token = `pt_${createSecret()}`;
  const row = await insertToken(db, {
    name,
    sha256: hashSecret(token),
    scopes: scopes.join(),
    created: now,
    revoked: null,
    email: address,
    lists: [...new Set(lists)].join() || null,
    is_invited: bit(isInvited),
  });
  tx.report([{ type: 'userNamed', name }]);
  return { ...toToken(row), token };
}

/** Returns the new token itself, which cannot be shown again because only its hash is stored. */
export function createToken(store: Store, name: string, scopes: TokenScope[], options?: TokenOptions) {
  return inTransaction(store, (tx) => addToken(tx, name, scopes, options));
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
  const row = await findValidToken(db, 'sha256', hashSecret(token));
  return row && toToken(row);
}

/** A user is the name of a valid token. Returns that name, also when it was typed in another case. */
export async function requireUser(db: Database, typed: string): Promise<string> {
  const names = (await listTokens(db)).flatMap(({ name, revoked }) => (revoked ? [] : name));
  const alike = names.filter((name) => name.toLowerCase() === typed.trim().toLowerCase());
  const name = alike.length === 1 ? alike[0] : alike.find((each) => each === typed.trim());
  if (name === undefined)
    throw new BadInput(
      `expected the name of a valid token, got "${typed}"; "patchtrail token list" shows the names`,
    );
  return name;
}
