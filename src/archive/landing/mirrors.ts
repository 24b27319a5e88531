// A repository that is linked by URL has that URL as its `path`. Each host reads it through a mirror of its own.
import { hash } from 'node:crypto';
import { join } from 'node:path';
import { deleteMirror, fetchRef, mirrorBytes } from '../../git/mirror.ts';
import type { RemoteOptions } from '../../git/remote-process.ts';
import { isOnThisHost, isUrl, parseRemote } from '../../git/remote.ts';
import { Repository } from '../../git/repository.ts';
import type { Store } from '../../store/dialect/dialect.ts';
import { loadRepositories, type RepositoryRow } from '../../store/landing/repositories.ts';
import { SeriesRepository } from '../../git/refs/series-repository.ts';

type Link = Pick<RepositoryRow, 'path' | 'ref'>;

/** Somebody else pays for the server, and a landing that shows a few minutes later costs nothing. */
const MIN_REMOTE_INTERVAL_MS = 5 * 60_000;

/** The path, or the URL without its login. Only this form may be shown. */
export function publicPath(path: string): string {
  return isUrl(path) ? parseRemote(path).url : path;
}

export function syncIntervalMs(path: string, configuredMs: number): number {
  const isRemote = isUrl(path) && !isOnThisHost(parseRemote(path));
  return isRemote ? Math.max(configuredMs, MIN_REMOTE_INTERVAL_MS) : configuredMs;
}

const folderNameOf = (path: string) => `${hash('sha256', publicPath(path)).slice(0, 16)}.git`;

/** The folder is not stored, since it differs between hosts and after a restore. */
function mirrorFolder({ dataFolder }: Store, url: string): string {
  return join(dataFolder, 'repositories', folderNameOf(url));
}

export const seriesFolder = ({ dataFolder }: Store) => join(dataFolder, 'series');

/** Where this host keeps the commits that it made of the series that are based on a repository. */
export function seriesRepositoryOf(store: Store, { path }: Pick<Link, 'path'>): SeriesRepository {
  return new SeriesRepository(join(seriesFolder(store), folderNameOf(path)));
}

/** Links to one URL share a mirror. Hashing keeps their refs apart even if they are "next" and "next/fixes". */
function mirroredRef(ref: string): string {
  return `refs/linked/${hash('sha1', ref)}`;
}

/** Returns the repository on this host, and the name that the linked branch has in it. */
export function openLinked(store: Store, { path, ref }: Link): { repository: Repository; ref: string } {
  return isUrl(path)
    ? { repository: new Repository(mirrorFolder(store, path)), ref: mirroredRef(ref) }
    : { repository: new Repository(path), ref };
}

export async function deleteMirrorIfUnused(store: Store, path: string): Promise<void> {
  if (!isUrl(path)) return;
  const isUsed = (await loadRepositories(store.read)).some(
    (row) => publicPath(row.path) === publicPath(path),
  );
  if (!isUsed) await deleteMirror(mirrorFolder(store, path));
}

/** Fetches the linked branch. A local repository is left as it is. */
export async function updateMirror(store: Store, { path, ref }: Link, options: RemoteOptions): Promise<void> {
  if (!isUrl(path)) return;
  try {
    await fetchRef(mirrorFolder(store, path), path, ref, mirroredRef(ref), options);
  } finally {
    // "repo remove" leaves a mirror alone while it is being fetched.
    await deleteMirrorIfUnused(store, path);
  }
}

/** Where this host keeps a repository's mirror, and its size. Null for a local path, or before the first fetch. */
export async function describeMirror(
  store: Store,
  path: string,
): Promise<{ folder: string; bytes: number } | null> {
  if (!isUrl(path)) return null;
  const folder = mirrorFolder(store, path);
  const bytes = await mirrorBytes(folder);
  return bytes === null ? null : { folder, bytes };
}
