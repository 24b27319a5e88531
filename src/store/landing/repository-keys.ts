// The signing keys that linked repositories name for their people.
import { insertRows } from '../chunks.ts';
import type { Database } from '../schema.ts';
import type { RepositoryKeyRow } from './schema.ts';

export type AddressKey = Omit<RepositoryKeyRow, 'repository'>;

export async function replaceRepositoryKeys(db: Database, repository: number, keys: AddressKey[]) {
  await db.deleteFrom('repository_keys').where('repository', '=', repository).execute();
  await insertRows(
    db,
    'repository_keys',
    keys.map((each) => ({ repository, ...each })),
  );
}
