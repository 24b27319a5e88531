// A follow is a public archive whose mail goes onto a list. The other kind of source is a mailbox.
import { hash } from 'node:crypto';
import { isAbsolute, join, resolve } from 'node:path';
import { sum } from 'd3-array';
import { deleteMirror } from '../../git/mirror.ts';
import type { FoundSource } from '../../sources/probe.ts';
import type { Store } from '../../store/dialect/dialect.ts';
import { deleteSource, insertSource, loadFollows, type SourceSummary } from '../../store/ingest/sources.ts';
import type { Database } from '../../store/schema.ts';
import { BadInput, NotFound } from '../errors.ts';
import { toIso } from '../phrases/time.ts';
import { skippedOf } from './cursor.ts';
import { describeSync } from './read-source.ts';

/** Archives in PostgreSQL can share a data folder, and each counts its ids from 1. */
export function mirrorFolder({ dataFolder }: Store, { id, url }: SourceSummary): string {
  return join(dataFolder, 'inboxes', `${id}-${hash('sha256', url).slice(0, 12)}`);
}

export function describeFollow(follow: SourceSummary) {
  const { id, list, kind, url, since, retry_at, mirror_bytes } = follow;
  return {
    id,
    list,
    kind: kind as FoundSource['kind'],
    url,
    since: toIso(since),
    ...describeSync(follow),
    retryAt: retry_at > Date.now() ? toIso(retry_at) : null,
    skipped: sum(Object.values(skippedOf(follow))),
    mirrorBytes: mirror_bytes,
  };
}

export type FollowRecord = ReturnType<typeof describeFollow>;

export async function listFollows(db: Database): Promise<FollowRecord[]> {
  return (await loadFollows(db)).map(describeFollow);
}

/** Adding the same follow again changes nothing, so that a script can be run twice. */
export function addFollow(
  store: Store,
  { kind, url, manifestUrl }: FoundSource,
  { list, since = null }: { list: string; since?: number | null },
): Promise<FollowRecord> {
  return store.write(async (db) => {
    const known = (await loadFollows(db)).find((each) => each.list === list && each.url === url);
    if (known && known.since !== since)
      throw new BadInput(
        `${list} follows ${url} already, from another date; run "patchtrail follow remove ${known.id}" first, which keeps its mail`,
      );
    return describeFollow(
      known ?? (await insertSource(db, { list, kind, url, manifest_url: manifestUrl, since })),
    );
  });
}

/** Finds the follows with this id, URL or list name, or all. Fails if there is none. */
export async function findFollows(db: Database, typed?: string, list?: string): Promise<SourceSummary[]> {
  const all = await loadFollows(db);
  const bare = (url: string) => url.replace(/\/$/, '');
  const isNamed = (follow: SourceSummary, name: string) =>
    /^\d+$/.test(name)
      ? follow.id === Number(name)
      : [bare(name), resolve(name)].includes(bare(follow.url)) || follow.list === name;
  const found = all.filter((each) => (!typed || isNamed(each, typed)) && (!list || each.list === list));
  if (found.length > 0) return found;
  throw new NotFound(
    all.length === 0
      ? 'nothing is followed; add a list with "patchtrail follow add"'
      : `no follow matches ${[typed, list].filter(Boolean).join(' on ')}; "patchtrail follow list" shows them`,
  );
}

/** Its mail stays. A sync that is running stops at its next write. */
export async function removeFollow(store: Store, follow: SourceSummary): Promise<void> {
  await store.write((db) => deleteSource(db, follow.id));
  if (follow.kind === 'public-inbox' && !isAbsolute(follow.url))
    await deleteMirror(mirrorFolder(store, follow));
}
