import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { remoteHasRef } from '../../git/mirror.ts';
import { GitError } from '../../git/process.ts';
import { isUrl } from '../../git/remote.ts';
import { Repository } from '../../git/repository.ts';
import type { Store } from '../../store/dialect/dialect.ts';
import { deleteCommits, listHashes } from '../../store/landing/commits.ts';
import { markListUnmatched } from '../../store/landing/fingerprints.ts';
import {
  countCommits,
  deleteRepository,
  insertRepository,
  loadRepositories,
  updateRepository,
  type RepositoryRow,
} from '../../store/landing/repositories.ts';
import { bit, type Database } from '../../store/schema.ts';
import { forgetBasesIn } from '../bases/branch-moves.ts';
import { BadInput, NotFound } from '../errors.ts';
import { finishThreads } from '../index/catch-up.ts';
import { updateForeignPatchesOfList } from '../landing/foreign-patches.ts';
import { deleteMirrorIfUnused, describeMirror, publicPath } from '../landing/mirrors.ts';
import { forgetCommits } from '../landing/update-landings.ts';
import { replaceAliases } from '../people/aliases.ts';
import { parseProjectName } from '../phrases/project.ts';
import { toIso } from '../phrases/time.ts';
import { HISTORY, inTransaction } from '../transaction.ts';
import { isPublished } from '../settle/published.ts';
import { commitUrlOf, parseCommitUrl, setPublishing } from './publishing.ts';
import { expireRefs } from '../bases/expire-refs.ts';

export interface NewRepository {
  list: string;
  /** A local path or a URL. */
  path: string;
  ref: string;
  ignoreLinks?: boolean;
  project?: string;
  publish?: boolean;
  commitUrl?: string;
}

export async function findRepository(db: Database, id: number): Promise<RepositoryRow> {
  const row = (await loadRepositories(db)).find((each) => each.id === id);
  if (!row) throw new NotFound(`there is no repository ${id}; "patchtrail repo list" shows them`);
  return row;
}

export async function resolveRef(repository: Repository, ref: string): Promise<string> {
  const tip = await repository.resolveBranchFirst(ref);
  if (tip === null) throw new GitError(`"${ref}" names no commit in ${repository.path}`);
  return tip;
}

export async function describeRepository(db: Database, row: RepositoryRow) {
  const { id, list, path, ref, synced_at, error } = row;
  return {
    id,
    list,
    path: publicPath(path),
    ref,
    published: isPublished(row),
    commitUrl: commitUrlOf(row),
    lastSync: toIso(synced_at),
    error,
    ...(await countCommits(db, id)),
  };
}

export async function listRepositories(db: Database) {
  return Promise.all((await loadRepositories(db)).map((row) => describeRepository(db, row)));
}

/** As `listRepositories`, with what this host's disk holds of each. */
export async function listWithMirrors(store: Store) {
  const repositories = await listRepositories(store.read);
  return Promise.all(
    repositories.map(async (each) => ({ ...each, mirror: await describeMirror(store, each.path) })),
  );
}

async function checkRemote(url: string, ref: string): Promise<void> {
  // The ref becomes one side of a refspec, in which these characters have a meaning.
  if (!/^[^\s\p{Cc}:*?[\\^~+-][^\s\p{Cc}:*?[\\^~]*$/u.test(ref))
    throw new BadInput(`expected the name of a branch or tag, got "${ref}"`);
  if (await remoteHasRef(url, ref)) return;
  throw new BadInput(
    ref === 'HEAD'
      ? `${publicPath(url)} has no default branch; name a branch with --ref`
      : `${publicPath(url)} has no branch or tag "${ref}"; give the name that it has there, such as "main"`,
  );
}

async function checkRepository(path: string, ref: string): Promise<void> {
  try {
    await (isUrl(path) ? checkRemote(path, ref) : resolveRef(new Repository(path), ref));
  } catch (error) {
    if (!(error instanceof GitError) || error.message.startsWith('cannot run')) throw error;
    const isNotRepository = !isUrl(path) && error.message.includes('not a git repository');
    throw new BadInput(isNotRepository ? `${path} is not the top folder of a git repository` : error.message);
  }
}

export async function addRepository(store: Store, { list, ref, ignoreLinks, ...given }: NewRepository) {
  const project = given.project === undefined ? null : parseProjectName(given.project);
  const commit_url = given.commitUrl === undefined ? null : parseCommitUrl(given.commitUrl);
  const publish = given.publish === undefined ? null : bit(given.publish);
  const path = isUrl(given.path) && !existsSync(given.path) ? given.path : resolve(given.path);
  await checkRepository(path, ref);
  return inTransaction(
    store,
    async (tx) => {
      const same = (await loadRepositories(tx.db)).find(
        (row) => row.list === list && publicPath(row.path) === publicPath(path) && row.ref === ref,
      );
      if (same) {
        // Adding a URL again is the way to change its login.
        if (same.path !== path) {
          await updateRepository(tx.db, same.id, { path, tried_at: 0 });
          await setPublishing(tx.db, same.id, { is_public: 0 });
        }
        if (publish !== null) await setPublishing(tx.db, same.id, { publish });
        if (commit_url !== null) await updateRepository(tx.db, same.id, { commit_url });
        if (project !== null) await updateRepository(tx.db, same.id, { project });
        tx.marks().lists.add(list);
        return describeRepository(tx.db, await findRepository(tx.db, same.id));
      }
      const unsynced = { tip: null, object_stamp: null, synced_at: null, tried_at: 0, error: null };
      const row = await insertRepository(tx.db, {
        list,
        path,
        ref,
        project,
        publish,
        is_public: 0,
        commit_url,
        follows_links: bit(!ignoreLinks),
        ...unsynced,
      });
      await markListUnmatched(tx.db, list);
      await updateForeignPatchesOfList(tx, list);
      return describeRepository(tx.db, row);
    },
    HISTORY,
  );
}

/** Unlinks a repository, and deletes a mirror that no other link uses. Its patches lose their landings, and no events are logged. */
export async function removeRepository(store: Store, id: number): Promise<void> {
  const removed = await inTransaction(
    store,
    async (tx) => {
      const { list, path } = await findRepository(tx.db, id);
      await deleteRepository(tx.db, id);
      const commits = await deleteCommits(tx.db, id, await listHashes(tx.db, id));
      await forgetCommits(tx, commits);
      await updateForeignPatchesOfList(tx, list);
      await forgetBasesIn(tx, id, list);
      await replaceAliases(tx.db, id, []);
      return path;
    },
    HISTORY,
  );
  await deleteMirrorIfUnused(store, removed);
  await expireRefs(store);
  await finishThreads(store);
}

/** The repositories that are linked to any of these lists. */
export async function findLinks(db: Database, lists: string[]): Promise<RepositoryRow[]> {
  return (await loadRepositories(db)).filter(({ list }) => lists.includes(list));
}
