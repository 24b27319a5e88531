// Patches that wait to be matched, and the indexes through which patches and commits find each other.
import { sql } from 'kysely';
import { inChunks, insertMissingRows } from '../chunks.ts';
import { loadLists, loadRows } from '../index/messages.ts';
import type { Bit, Database } from '../schema.ts';
import { loadRepositories } from './repositories.ts';

/** Queues these mails for matching, if they are patches or pull requests on a list that has a repository. */
export async function markUnmatched(db: Database, ids: Iterable<number>, is_news: Bit): Promise<void> {
  const linked = new Set((await loadRepositories(db)).map(({ list }) => list));
  if (linked.size === 0) return;
  const onLinked = (await loadLists(db, [...ids])).flatMap(({ message, list }) =>
    linked.has(list) ? message : [],
  );
  const patches = (await loadRows(db, 'id', onLinked)).filter(
    ({ kind }) => kind === 'patch' || kind === 'pull',
  );
  await insertMissingRows(
    db,
    'unmatched',
    patches.map(({ id }) => ({ message: id, is_news })),
  );
}

/** Queues for matching every patch and pull request on a list that has no fingerprint yet. */
export async function markListUnmatched(db: Database, list: string): Promise<void> {
  const unknown = db
    .selectFrom('message_lists')
    .innerJoin('messages', 'messages.id', 'message_lists.message')
    .leftJoin('patch_fingerprints', 'patch_fingerprints.message', 'messages.id')
    .select(['messages.id', sql.lit(0).as('is_news')])
    .where('kind', 'in', ['patch', 'pull'])
    .where('list', '=', list)
    .where('patch_fingerprints.message', 'is', null);
  await db
    .insertInto('unmatched')
    .columns(['message', 'is_news'])
    .expression(unknown)
    .onConflict((conflict) => conflict.doNothing())
    .execute();
}

export async function loadUnmatched(db: Database, limit: number): Promise<number[]> {
  const rows = await db.selectFrom('unmatched').select('message').orderBy('message').limit(limit).execute();
  return rows.map(({ message }) => message);
}

/** Takes patches off the queue, and returns those that no other worker took first. */
export function takeUnmatched(db: Database, ids: number[]) {
  return inChunks(ids, (chunk) => db.deleteFrom('unmatched').where('message', 'in', chunk).returningAll());
}

export function loadPatchFingerprints(db: Database, ids: Iterable<number>) {
  return inChunks(ids, (chunk) =>
    db.selectFrom('patch_fingerprints').selectAll().where('message', 'in', chunk),
  );
}

export function patchesWithKeys(db: Database, keys: Iterable<number>) {
  return inChunks(keys, (chunk) => db.selectFrom('patch_keys').selectAll().where('key', 'in', chunk));
}

export function commitsWithKeys(db: Database, keys: Iterable<number>) {
  return inChunks(keys, (chunk) =>
    db
      .selectFrom('commit_keys')
      .innerJoin('commits', 'commits.id', 'owner')
      .select(['key', 'owner', 'committed as date'])
      .where('key', 'in', chunk),
  );
}
