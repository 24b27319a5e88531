import { inChunks } from '../chunks.ts';
import { choosePrevious } from './previous-revision.ts';
import { precompiledIn } from '../precompiled.ts';
import type { Database, RevisionRow, SeriesRow } from '../schema.ts';

export function loadSeries(db: Database, ids: Iterable<number>): Promise<SeriesRow[]> {
  return inChunks(ids, (chunk) => db.selectFrom('series').selectAll().where('id', 'in', chunk));
}

const selectComplete = precompiledIn((db, chunk: number[]) =>
  db.selectFrom('series').select('id').where('id', 'in', chunk).where('complete', '=', 1),
);

export async function filterComplete(db: Database, ids: Iterable<number>): Promise<Set<number>> {
  const rows = await selectComplete(db, ids);
  return new Set(rows.map(({ id }) => id));
}

/** Deletes the links from and to these series, and returns them. */
export async function dropRevisions(db: Database, ids: number[]): Promise<RevisionRow[]> {
  const drop = (end: 'earlier' | 'later') =>
    inChunks(ids, (chunk) => db.deleteFrom('revisions').where(end, 'in', chunk).returningAll());
  return [...(await drop('earlier')), ...(await drop('later'))];
}

export function seriesWithKeys(db: Database, keys: Iterable<number>) {
  return inChunks(keys, (chunk) =>
    db
      .selectFrom('series_keys')
      .innerJoin('messages', 'messages.id', 'series_keys.series')
      .select(['key', 'series_keys.series as id', 'date', 'message_id as messageId'])
      .where('key', 'in', chunk),
  );
}

/** Returns the earlier series that these are linked to only by weak evidence, which stronger evidence can replace. */
export async function loadWeaklyLinkedSeries(db: Database, later: Iterable<number>): Promise<number[]> {
  const links = await inChunks(later, (chunk) =>
    db
      .selectFrom('revisions')
      .select('earlier')
      .where('later', 'in', chunk)
      .where('evidence', '=', 'circumstance'),
  );
  return links.map(({ earlier }) => earlier);
}

/** Selects the links that count. A link by circumstance does not if a surer one leads to the same or a later version. */
function effectiveLinks(db: Database) {
  return db
    .selectFrom('revisions')
    .innerJoin('series as old', 'old.id', 'revisions.earlier')
    .where((eb) =>
      eb.or([
        eb('revisions.evidence', '<>', 'circumstance'),
        eb.not(
          eb.exists(
            eb
              .selectFrom('revisions as surer')
              .innerJoin('series as rival', 'rival.id', 'surer.earlier')
              .select('surer.later')
              .whereRef('surer.later', '=', 'revisions.later')
              .where('surer.evidence', 'not in', ['circumstance', 'borrowed'])
              .whereRef('rival.version', '>=', 'old.version'),
          ),
        ),
      ]),
    );
}

/** Returns the links from these series to the later series that revise them. */
export const loadLaterRevisions = precompiledIn((db, earlier: number[]) =>
  effectiveLinks(db).selectAll('revisions').where('earlier', 'in', earlier),
);

/** The links from and to these series, with the sizes of the series at their ends. */
export async function loadRevisionsAround(db: Database, series: number[]) {
  const load = (end: 'earlier' | 'later') =>
    inChunks(series, (chunk) =>
      effectiveLinks(db)
        .innerJoin('series as new', 'new.id', 'revisions.later')
        .select(['earlier', 'later', 'evidence', 'patches'])
        .select(['old.present as earlierCount', 'new.present as laterCount'])
        .where(end, 'in', chunk),
    );
  return [...(await load('earlier')), ...(await load('later'))];
}

const selectLinksTo = precompiledIn((db, chunk: number[]) =>
  effectiveLinks(db)
    .innerJoin('series as new', 'new.id', 'revisions.later')
    .innerJoin('messages', 'messages.id', 'revisions.earlier')
    .innerJoin('messages as reviser', 'reviser.id', 'revisions.later')
    .select(['later', 'earlier', 'evidence', 'patches', 'old.version', 'reviser.sender as laterSender'])
    .select(['messages.message_id', 'messages.date', 'messages.sender'])
    .select(['old.present as earlierCount', 'new.present as laterCount', 'new.version as laterVersion'])
    .where('later', 'in', chunk),
);

/** The series that each of these is the next version of. */
export async function loadPreviousRevisions(db: Database, later: Iterable<number>) {
  const links = await selectLinksTo(db, later);
  return choosePrevious(links);
}
