import { isDeepStrictEqual } from 'node:util';
import type { Aliases } from '../../assemble/aliases.ts';
import type { Assembly } from '../../assemble/assemble.ts';
import { correctLinks, type RevisionLink } from '../../assemble/corrections.ts';
import { lookupKeys, messageIdsOf, type SeriesFingerprint } from '../../assemble/series-fingerprint.ts';
import { findRevision, isLater } from '../../assemble/revisions.ts';
import { SeriesIndex } from '../../assemble/series-index.ts';
import { insertRows } from '../../store/chunks.ts';
import { findByMessageIds } from '../../store/index/messages.ts';
import { bit, type Database, type SeriesRow } from '../../store/schema.ts';
import {
  dropRevisions,
  dropSeries,
  loadWeaklyLinkedSeries,
  loadSeries,
  seriesWithKeys,
} from '../../store/index/series.ts';
import { loadCorrections } from '../../store/tracking/corrections.ts';

interface FingerprintedSeries {
  id: number;
  fingerprint: SeriesFingerprint;
  keys: number[];
}

function parseSeriesFingerprint(row: SeriesRow): SeriesFingerprint {
  return JSON.parse(row.fingerprint) as SeriesFingerprint;
}

function parseSeriesRow(row: SeriesRow): FingerprintedSeries {
  const fingerprint = parseSeriesFingerprint(row);
  return { id: row.id, fingerprint, keys: lookupKeys(fingerprint) };
}

async function loadSeriesIndex(db: Database, series: FingerprintedSeries[]): Promise<SeriesIndex> {
  return new SeriesIndex(await seriesWithKeys(db, new Set(series.flatMap(({ keys }) => keys))));
}

/** Compares each series with the earlier and later series nearest to it that share a lookup key. */
async function findLinks(
  db: Database,
  aliases: Aliases,
  series: FingerprintedSeries[],
  index: SeriesIndex,
): Promise<RevisionLink[]> {
  const fingerprints = new Map(series.map(({ id, fingerprint }) => [id, fingerprint]));
  const pairs = series.flatMap(({ id, fingerprint, keys }) =>
    [...index.findCandidates(fingerprint, keys)]
      // When two of the given series find each other, they are compared only once.
      .filter((other) => !fingerprints.has(other) || other < id)
      .map((other) => [id, other] as const),
  );
  for (const row of await loadSeries(
    db,
    new Set(pairs.map(([, other]) => other).filter((id) => !fingerprints.has(id))),
  )) {
    fingerprints.set(row.id, parseSeriesFingerprint(row));
  }

  return pairs.flatMap(([one, other]) => {
    const [a, b] = [fingerprints.get(one), fingerprints.get(other)];
    if (!a || !b) return [];
    const [later, earlier, revision] = isLater(a, b)
      ? [one, other, findRevision(a, b, aliases)]
      : [other, one, findRevision(b, a, aliases)];
    return revision ? { later, earlier, ...revision } : [];
  });
}

/** Applies the corrections that name a mail of these series, all of whose links are in `links`. */
async function applyCorrections(
  db: Database,
  links: RevisionLink[],
  series: FingerprintedSeries[],
): Promise<RevisionLink[]> {
  if (series.length === 0) return links;
  const corrections = await loadCorrections(
    db,
    series.flatMap(({ fingerprint }) => messageIdsOf(fingerprint)),
  );
  const named = await findByMessageIds(
    db,
    new Set(corrections.flatMap(({ message_id, target }) => (target === null ? [] : [message_id, target]))),
  );
  const seriesOf = new Map(
    named.flatMap((row) => (row.series === null ? [] : [[row.message_id, row.series]])),
  );
  return correctLinks(links, corrections, seriesOf);
}

/** Relinks the added and dropped series and those whose candidates they change. Returns the series whose successors may differ. */
async function relink(
  db: Database,
  aliases: Aliases,
  added: FingerprintedSeries[],
  dropped: FingerprintedSeries[],
): Promise<number[]> {
  const changed = [...added, ...dropped];
  const index = await loadSeriesIndex(db, changed);
  const shiftedIds = new Set(changed.flatMap(({ fingerprint, keys }) => index.shiftedBy(fingerprint, keys)));
  for (const { id } of added) shiftedIds.delete(id);
  const shifted = (await loadSeries(db, shiftedIds)).map(parseSeriesRow);

  const unlinked = await dropRevisions(db, [...dropped.map(({ id }) => id), ...shiftedIds]);
  const found = [
    ...(await findLinks(db, aliases, added, index)),
    ...(await findLinks(db, aliases, shifted, await loadSeriesIndex(db, shifted))),
  ];
  const linked = await applyCorrections(db, found, [...added, ...shifted]);
  await insertRows(
    db,
    'revisions',
    linked.map((link) => ({ ...link, patches: link.patches && JSON.stringify(link.patches) })),
  );
  const links = [...unlinked, ...linked];
  const rivals = await loadWeaklyLinkedSeries(db, new Set(links.map(({ later }) => later)));
  return [...links.map(({ earlier }) => earlier), ...rivals];
}

/**
 * Stores series in place of the former ones, and links them to their other revisions. Returns the
 * series whose patches may have changed state.
 */
export async function saveSeries(
  db: Database,
  aliases: Aliases,
  assembled: Assembly['series'],
  formerIds: Set<number>,
  relinkAll: boolean,
): Promise<number[]> {
  const outdated = new Map((await loadSeries(db, formerIds)).map((row) => [row.id, row]));
  const changed: (FingerprintedSeries & { row: SeriesRow })[] = [];
  for (const { series, fingerprint } of assembled) {
    const row = {
      id: series.key.id,
      total: series.total,
      version: series.version ?? 1,
      present: fingerprint.patches.length,
      complete: bit(series.isComplete),
      fingerprint: JSON.stringify(fingerprint),
    };
    if (!relinkAll && isDeepStrictEqual(row, outdated.get(row.id))) outdated.delete(row.id);
    else changed.push({ id: row.id, row, fingerprint, keys: lookupKeys(fingerprint) });
  }

  await dropSeries(db, [...outdated.keys()]);
  await insertRows(
    db,
    'series',
    changed.map(({ row }) => row),
  );
  await insertRows(
    db,
    'series_keys',
    changed.flatMap(({ id, keys }) => keys.map((key) => ({ key, series: id }))),
  );
  const revised = await relink(db, aliases, changed, [...outdated.values()].map(parseSeriesRow));
  return [...revised, ...changed.map(({ id }) => id)];
}
