// A user is a token's name, or a name that a state, a delegation or a check has carried.
import type { Store } from '../../store/dialect/dialect.ts';
import { loadAllOf } from '../store/listing.ts';
import type { Database } from '../../store/schema.ts';
import { hasScope, listTokens, type Token } from '../../archive/access/tokens.ts';
import { Forbidden } from '../../archive/tracking/refusals.ts';
import { inTransaction } from '../../archive/transaction.ts';
import { findNumbered } from './ids.ts';
import { loadProfiles, setProfile, type Profiles } from './profiles.ts';

export type User = Profiles['user'] & { id: number; name: string; token: Token | undefined };

export async function listUsers(db: Database): Promise<User[]> {
  const rows = await loadAllOf(db, 'user');
  const profiles = await loadProfiles(
    db,
    'user',
    rows.map(({ key }) => key),
  );
  const tokens = new Map((await listTokens(db)).map((token) => [token.name, token]));
  return rows.map(({ id, key: name }) => {
    const [profile, token] = [profiles.get(name), tokens.get(name)];
    return {
      ...profile,
      id,
      name,
      email: token?.email ?? profile?.email,
      token: token?.revoked ? undefined : token,
    };
  });
}

export function isMaintainer({ token }: User, list: string): boolean {
  return !!token && hasScope(token, 'state') && (token.lists?.includes(list) ?? true);
}

/** Gives the name of the user that an id or a name stands for. */
export async function findUser(db: Database, typed: string): Promise<string | undefined> {
  const numbered = /^\d{1,15}$/.test(typed) ? await findNumbered(db, 'user', Number(typed)) : undefined;
  if (numbered) return numbered.key;
  const names = (await loadAllOf(db, 'user')).map(({ key }) => key);
  return (
    names.find((name) => name === typed) ?? names.find((name) => name.toLowerCase() === typed.toLowerCase())
  );
}

export function updateUser(store: Store, name: string, { settings, ...fields }: Profiles['user'], by: Token) {
  if (by.name !== name) throw new Forbidden(`the token may change only the user "${by.name}", not "${name}"`);
  return inTransaction(store, async ({ db }) => {
    const stored = (await loadProfiles(db, 'user', [name])).get(name);
    return setProfile(db, 'user', name, {
      ...fields,
      settings: settings && { ...stored?.settings, ...settings },
    });
  });
}
