import { resolve } from 'node:path';
import { GitError } from '../../git/process.ts';
import { Repository } from '../../git/repository.ts';
import type { Store } from '../../store/dialect/dialect.ts';
import { deleteCommits, listHashes } from '../../store/landing/commits.ts';
import { saveKnownFiles } from '../../store/landing/files.ts';
import { markListUnmatched } from '../../store/landing/fingerprints.ts';
import {
  countCommits,
  deleteRepository,
  insertRepository,
  loadRepositories,
  type RepositoryRow,
} from '../../store/landing/repositories.ts';
import { bit, type Database } from '../../store/schema.ts';
import { BadInput, NotFound } from '../errors.ts';
import { assembleMarkedThreads } from '../index/catch-up.ts';
import { replaceAliases } from '../people/aliases.ts';
import { toIso } from '../read/time.ts';
import { inTransaction, withoutEvents } from '../transaction.ts';
import { updateForeignPatchesOfList } from './foreign-patches.ts';
import { forgetCommits } from './update-landings.ts';

export interface NewRepository {
  list: string;
  path: string;
  ref: string;
  ignoreLinks?: boolean;
}

export async function findRepository(db: Database, id: number): Promise<RepositoryRow> {
  const row = (await loadRepositories(db)).find((each) => each.id === id);
  if (!row) throw new NotFound(`there is no repository ${id}; "patchtrail repo list" shows them`);
  return row;
}

export async function resolveRef(repository: Repository, ref: string): Promise<string> {
  const tip = await repository.resolve(ref);
  if (tip === null) throw new GitError(`"${ref}" names no commit in ${repository.path}`);
  return tip;
}

export async function describeRepository(
  db: Database,
  { id, list, path, ref, synced_at, error }: RepositoryRow,
) {
  return { id, list, path, ref, lastSync: toIso(synced_at), error, ...(await countCommits(db, id)) };
}

export async function listRepositories(db: Database) {
  return Promise.all((await loadRepositories(db)).map((row) => describeRepository(db, row)));
}

async function checkRepository(path: string, ref: string): Promise<void> {
  try {
    await resolveRef(new Repository(path), ref);
  } catch (error) {
    if (!(error instanceof GitError) || error.message.startsWith('cannot run')) throw error;
    const isNotRepository = error.message.includes('not a git repository');
    throw new BadInput(isNotRepository ? `${path} is not the top folder of a git repository` : error.message);
  }
}

export async function addRepository(store: Store, { list, ref, ignoreLinks, ...given }: NewRepository) {
  if (/^[a-z+]+:\/\/|^\w+@[\w.-]+:/.test(given.path))
    throw new BadInput(
      'a repository is a local folder; clone it first, and keep it up to date with git fetch',
    );
  const path = resolve(given.path);
  await checkRepository(path, ref);
  return inTransaction(store, async (tx) => {
    const same = (await loadRepositories(tx.db)).find(
      (row) => row.list === list && row.path === path && row.ref === ref,
    );
    if (same) return describeRepository(tx.db, same);
    const unsynced = { tip: null, object_stamp: null, synced_at: null, tried_at: 0, error: null };
    const row = await insertRepository(tx.db, {
      list,
      path,
      ref,
      follows_links: bit(!ignoreLinks),
      ...unsynced,
    });
    await markListUnmatched(tx.db, list);
    await updateForeignPatchesOfList(withoutEvents(tx), list);
    return describeRepository(tx.db, row);
  });
}

/** Unlinks a repository. Its patches lose their landings, and no events are logged. */
export async function removeRepository(store: Store, id: number): Promise<void> {
  await inTransaction(store, async (tx) => {
    const { list } = await findRepository(tx.db, id);
    await deleteRepository(tx.db, id);
    await saveKnownFiles(tx.db, id, null);
    const commits = await deleteCommits(tx.db, id, await listHashes(tx.db, id));
    await forgetCommits(withoutEvents(tx), commits);
    await updateForeignPatchesOfList(withoutEvents(tx), list);
    await replaceAliases(tx.db, id, []);
  });
  await assembleMarkedThreads(store);
}

/** Tells whether a repository is linked to any of these lists. */
export async function hasRepository(db: Database, lists: string[]): Promise<boolean> {
  return (await loadRepositories(db)).some(({ list }) => lists.includes(list));
}
