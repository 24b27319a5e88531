// A patch is foreign, which means for another project, if no linked repository ever had a file that it needs.
import { group } from 'd3-array';
import type { PatchFingerprint } from '../../git/fingerprint.ts';
import { isTopFolders, KnownPaths, withoutCopySuffix, withTopFolders } from '../../git/known-paths.ts';
import { baseName, isStockFile } from '../../patch/diff/paths.ts';
import { toLookupKeys } from '../../patch/similarity.ts';
import { insertMissingRows } from '../../store/chunks.ts';
import { loadLists, loadRows } from '../../store/index/messages.ts';
import {
  deletePatchFiles,
  filterForeign,
  findPatchesWithPaths,
  findRepositoryPaths,
  listPatchesWithFiles,
  loadKnownFiles,
  loadPatchFiles,
  replaceHomes,
  saveForeign,
} from '../../store/landing/files.ts';
import { loadRepositories } from '../../store/landing/repositories.ts';
import { bit, type Database } from '../../store/schema.ts';
import type { Transaction } from '../transaction.ts';

type PatchFile = Awaited<ReturnType<typeof loadPatchFiles>>[number];

const keyOf = (text: string) => toLookupKeys([text])[0] ?? 0;
export const nameKeyOf = (path: string) => keyOf(baseName(withoutCopySuffix(path)));
const byMessage = ({ message }: { message: number }) => message;

/** Loads the files of these patches, and of all that build on a file that one of them creates. */
async function loadWithDependants(db: Database, ids: number[]): Promise<Map<number, PatchFile[]>> {
  const files = new Map<number, PatchFile[]>();
  for (let next = new Set(ids); next.size > 0;) {
    const rows = await loadPatchFiles(db, next);
    const loaded = group(rows, byMessage);
    for (const id of next) files.set(id, loaded.get(id) ?? []);
    const dependants = await findPatchesWithPaths(
      db,
      rows.flatMap(({ key, creates }) => (creates ? key : [])),
      0,
    );
    next = new Set(dependants.map(byMessage).filter((id) => !files.has(id)));
  }
  return files;
}

/**
 * Finds the patches whose files no repository had, which is known only once each of their lists has been read whole.
 * A repository that has most of a patch's files is a home of it.
 */
async function compareWithRepositories(db: Database, needs: PatchFile[]) {
  const [since, repositories] = [await loadKnownFiles(db), await loadRepositories(db)];
  if (since.size === 0) return { foreign: new Set<number>(), homes: [] };
  const known = new Map(repositories.map(({ id }) => [id, new KnownPaths()]));
  for (const { repository, path } of await findRepositoryPaths(
    db,
    needs.map(({ name }) => name),
  ))
    known.get(repository)?.add(path);
  const needsOf = group(needs, byMessage);
  const lists = group(await loadLists(db, [...needsOf.keys()]), byMessage);
  const unknown = (await loadRows(db, 'id', needsOf.keys())).filter(({ id, date }) =>
    lists.get(id)?.every(({ list }) => {
      const linked = repositories.filter((repository) => repository.list === list);
      const lacksFiles = (repository: { id: number }) =>
        date >= (since.get(repository.id) ?? Infinity) &&
        !needsOf.get(id)?.some(({ path }) => known.get(repository.id)?.has(path));
      return linked.length > 0 && linked.every(lacksFiles);
    }),
  );
  const homes = [...needsOf].flatMap(([message, own]) => {
    const files = own.filter(({ path }) => !isTopFolders(path) && !isStockFile(path));
    return repositories
      .filter(({ id, list }) => since.has(id) && lists.get(message)?.some((each) => each.list === list))
      .filter(({ id }) => 2 * files.filter(({ path }) => known.get(id)?.has(path)).length > files.length)
      .map(({ id }) => ({ message, repository: id }));
  });
  return { foreign: new Set(unknown.map(({ id }) => id)), homes };
}

/** Takes from `foreign` each patch that builds on a file which a patch for this project creates. */
async function spareDependants(db: Database, foreign: Set<number>, files: Map<number, PatchFile[]>) {
  const needs = [...foreign].flatMap((id) => files.get(id) ?? []).filter(({ creates }) => !creates);
  const needsByKey = group(needs, ({ key }) => key);
  const creations = group(await findPatchesWithPaths(db, needsByKey.keys(), 1), byMessage);
  const wereForeign = await filterForeign(db, creations.keys());
  const lists = group(await loadLists(db, [...new Set([...foreign, ...creations.keys()])]), byMessage);
  const shareList = (a: number, b: number) =>
    lists.get(a)?.some(({ list }) => lists.get(b)?.some((other) => other.list === list));
  const own = new Set([...creations.keys()].filter((id) => !(files.has(id) ? foreign : wereForeign).has(id)));
  for (const creator of own)
    for (const { key } of creations.get(creator) ?? [])
      for (const { message } of needsByKey.get(key) ?? [])
        if (shareList(creator, message) && foreign.delete(message)) own.add(message);
}

/** Decides again whether these patches are foreign, and marks those that changed. */
export async function updateForeignPatches(tx: Transaction, ids: number[]): Promise<void> {
  const files = await loadWithDependants(tx.db, ids);
  const needs = [...files.values()].flat().filter(({ creates }) => !creates);
  const { foreign, homes } = await compareWithRepositories(tx.db, needs);
  await spareDependants(tx.db, foreign, files);
  const before = await filterForeign(tx.db, files.keys());
  const added = [...foreign].filter((id) => !before.has(id));
  const removed = [...before].filter((id) => !foreign.has(id));
  await saveForeign(tx.db, added, removed);
  const moved = await replaceHomes(tx.db, [...files.keys()], homes);
  tx.marks().addMails(await loadRows(tx.db, 'id', [...added, ...removed, ...moved]));
}

export async function updateForeignPatchesOfList(tx: Transaction, list: string): Promise<void> {
  tx.marks().lists.add(list);
  await updateForeignPatches(tx, await listPatchesWithFiles(tx.db, list));
}

/** Replaces the stored paths of these mails. A mail without a fingerprint is left with none. */
export async function replacePatchFiles(
  tx: Transaction,
  ids: number[],
  patches = new Map<number, PatchFingerprint>(),
): Promise<void> {
  const deleted = await deletePatchFiles(tx.db, ids);
  const rows = [...patches].flatMap(([message, { needs, creates }]) =>
    [withTopFolders(needs), creates].flatMap((paths) =>
      paths.map((path) => ({
        message,
        name: nameKeyOf(path),
        key: keyOf(path),
        path,
        creates: bit(paths === creates),
      })),
    ),
  );
  await insertMissingRows(tx.db, 'patch_files', rows);
  const orphans = await findPatchesWithPaths(
    tx.db,
    deleted.flatMap(({ key, creates }) => (creates ? key : [])),
    0,
  );
  await updateForeignPatches(tx, [...ids, ...orphans.map(byMessage)]);
}
