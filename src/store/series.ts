import { inChunks } from './chunks.ts';
import type { Database, RevisionRow, SeriesRow } from './schema.ts';

export function loadSeries(db: Database, ids: Iterable<number>): Promise<SeriesRow[]> {
  return inChunks(ids, (chunk) => db.selectFrom('series').selectAll().where('id', 'in', chunk));
}

/** Deletes series with their keys and revision links, and returns the series that they revised. */
export async function dropSeries(db: Database, ids: number[]): Promise<number[]> {
  await inChunks(ids, (chunk) => db.deleteFrom('series').where('id', 'in', chunk));
  await inChunks(ids, (chunk) => db.deleteFrom('series_keys').where('series', 'in', chunk));
  await inChunks(ids, (chunk) => db.deleteFrom('revisions').where('earlier', 'in', chunk));
  const revised = await inChunks(ids, (chunk) =>
    db.deleteFrom('revisions').where('later', 'in', chunk).returning('earlier'),
  );
  return revised.map(({ earlier }) => earlier);
}

export function seriesWithKeys(db: Database, keys: Iterable<number>) {
  return inChunks(keys, (chunk) =>
    db
      .selectFrom('series_keys')
      .innerJoin('messages', 'messages.id', 'series_keys.series')
      .select(['key', 'series_keys.series', 'date'])
      .where('key', 'in', chunk),
  );
}

export function revisionsOf(db: Database, earlier: Iterable<number>): Promise<RevisionRow[]> {
  return inChunks(earlier, (chunk) => db.selectFrom('revisions').selectAll().where('earlier', 'in', chunk));
}

/** The series that each of these revises: of several, the latest one that it replaces whole. */
export async function loadPrevious(db: Database, later: Iterable<number>) {
  const links = await inChunks(later, (chunk) =>
    db
      .selectFrom('revisions')
      .innerJoin('messages', 'messages.id', 'revisions.earlier')
      .select(['later', 'earlier', 'evidence', 'patches', 'message_id', 'date', 'version'])
      .where('later', 'in', chunk),
  );
  const bestLast = links.sort(
    (a, b) =>
      Number(a.patches === null) - Number(b.patches === null) ||
      a.date - b.date ||
      (a.version ?? 1) - (b.version ?? 1) ||
      (a.message_id < b.message_id ? -1 : 1),
  );
  return new Map(bestLast.map((link) => [link.later, link]));
}

export function loadMembers(db: Database, series: Iterable<number>) {
  return inChunks(series, (chunk) =>
    db
      .selectFrom('messages')
      .select(['id', 'message_id', 'kind', 'series', 'replaced', 'state'])
      .where('series', 'in', chunk),
  );
}
