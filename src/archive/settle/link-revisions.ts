import { isDeepStrictEqual } from 'node:util';
import type { Aliases } from '../../assemble/aliases.ts';
import type { Assembly } from '../../assemble/assemble.ts';
import { correctLinks, type RevisionLink } from '../../assemble/corrections.ts';
import { findRevision, isLater } from '../../assemble/revisions.ts';
import { lookupKeys, messageIdsOf, type SeriesFingerprint } from '../../assemble/series-fingerprint.ts';
import { SeriesIndex } from '../../assemble/series-index.ts';
import { insertMissingRows, insertRows } from '../../store/chunks.ts';
import { deleteWithOwned } from '../../store/delete.ts';
import { findByMessageIds } from '../../store/index/messages.ts';
import {
  dropRevisions,
  loadSeries,
  loadWeaklyLinkedSeries,
  seriesWithKeys,
} from '../../store/index/series.ts';
import { bit, type Database, type SeriesRow } from '../../store/schema.ts';
import { loadCorrections } from '../../store/tracking/corrections.ts';
import { loadAliases } from '../people/aliases.ts';
import { Marks } from './marks.ts';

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

/** Marks the series that these links lead from, and those whose weaker links they outrank. */
async function markRevised(db: Database, marks: Marks, links: { later: number; earlier: number }[]) {
  marks.addSeries(links.map(({ earlier }) => earlier));
  marks.addSeries(await loadWeaklyLinkedSeries(db, new Set(links.map(({ later }) => later))));
}

function markShifted(marks: Marks, index: SeriesIndex, changed: FingerprintedSeries[]): void {
  for (const { fingerprint, keys } of changed)
    for (const id of index.shiftedBy(fingerprint, keys)) marks.shifted.add(id);
}

/** Links the series that are marked for it, and marks those whose successors may differ then. */
export async function linkRevisions(db: Database, marks: Marks): Promise<void> {
  if (marks.unlinked.size + marks.shifted.size === 0) return;
  const aliases = await loadAliases(db);
  const added = (await loadSeries(db, marks.unlinked)).map(parseSeriesRow);
  const index = await loadSeriesIndex(db, added);
  markShifted(marks, index, added);
  const shiftedIds = [...marks.shifted].filter((id) => !marks.unlinked.has(id));
  const shifted = (await loadSeries(db, shiftedIds)).map(parseSeriesRow);

  const unlinked = await dropRevisions(db, [...marks.unlinked, ...shiftedIds]);
  const found = [
    ...(await findLinks(db, aliases, added, index)),
    ...(await findLinks(db, aliases, shifted, await loadSeriesIndex(db, shifted))),
  ];
  const linked = await applyCorrections(db, found, [...added, ...shifted]);
  await insertMissingRows(
    db,
    'revisions',
    linked.map((link) => ({ ...link, patches: link.patches && JSON.stringify(link.patches) })),
  );
  await markRevised(db, marks, [...unlinked, ...linked]);
}

/** Stores series in place of the former ones, and marks those that must be linked again. */
export async function saveSeries(
  db: Database,
  marks: Marks,
  assembled: Assembly['series'],
  former: SeriesRow[],
  relinkAll: boolean,
): Promise<void> {
  const outdated = new Map(former.map((row) => [row.id, row]));
  const changed: { row: SeriesRow; keys: number[] }[] = [];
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
    else changed.push({ row, keys: lookupKeys(fingerprint) });
  }

  await deleteWithOwned(db, 'series', [...outdated.keys()]);
  await insertRows(
    db,
    'series',
    changed.map(({ row }) => row),
  );
  await insertMissingRows(
    db,
    'series_keys',
    changed.flatMap(({ row, keys }) => keys.map((key) => ({ key, series: row.id }))),
  );
  for (const { row } of changed) marks.unlinked.add(row.id);
  const dropped = [...outdated.values()].map(parseSeriesRow);
  markShifted(marks, await loadSeriesIndex(db, dropped), dropped);
  await markRevised(db, marks, await dropRevisions(db, [...outdated.keys()]));
}
