import type { Database } from '../../store/schema.ts';
import { loadProfiles, setProfile } from '../model/profiles.ts';
import type { User } from './answers.ts';
import { chooseChanges } from './merge.ts';
import type { Migration } from './migration.ts';
import { takeIds } from './take-ids.ts';

async function takeProfile(
  db: Database,
  migration: Migration,
  kind: 'project' | 'user',
  key: string,
  { id, ...profile }: { id: number },
): Promise<void> {
  await takeIds(db, migration, [{ kind, key, id, list: '' }]);
  const stored = new Map(Object.entries((await loadProfiles(db, kind, [key])).get(key) ?? {}));
  const asValue = (value: unknown) => (typeof value === 'string' && value !== '' ? value : null);
  const fields = Object.entries(profile).map(([name, theirs]) => ({
    of: `the ${kind} ${key}`,
    name,
    theirs: asValue(theirs),
    ours: asValue(stored.get(name)),
  }));
  const changed = await chooseChanges(db, migration, fields);
  if (changed.length === 0) return;
  await setProfile(
    db,
    kind,
    key,
    Object.fromEntries(changed.map(({ name, theirs }) => [name, theirs ?? ''])),
  );
  migration.changes.profiles++;
}

/** A user gets no token, and so cannot sign in until the operator creates one of that name. */
export async function takeUsers(db: Database, migration: Migration, users: (User | null | undefined)[]) {
  for (const user of users) {
    if (!user || migration.users.has(user.username)) continue;
    const { username, ...profile } = user;
    migration.users.add(username);
    await takeProfile(db, migration, 'user', username, profile);
  }
}

export async function takeProject(db: Database, migration: Migration): Promise<void> {
  const { maintainers = [], ...project } = migration.project;
  await takeProfile(db, migration, 'project', migration.list, project);
  await takeUsers(db, migration, maintainers);
}
