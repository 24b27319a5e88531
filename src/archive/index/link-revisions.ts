import { isDeepStrictEqual } from 'node:util';
import type { Assembly } from '../../assemble/assemble.ts';
import { lookupKeys, type SeriesFingerprint } from '../../assemble/series-fingerprint.ts';
import { findRevision, isLater } from '../../assemble/revisions.ts';
import { SeriesIndex } from '../../assemble/series-index.ts';
import { insertRows } from '../../store/chunks.ts';
import { bit, type Database, type RevisionRow, type SeriesRow } from '../../store/schema.ts';
import {
  dropRevisions,
  dropSeries,
  linkedByCircumstance,
  loadSeries,
  seriesWithKeys,
} from '../../store/index/series.ts';

interface Profiled {
  id: number;
  profile: SeriesFingerprint;
  keys: number[];
}

function toProfiled(row: SeriesRow): Profiled {
  const profile = JSON.parse(row.profile) as SeriesFingerprint;
  return { id: row.id, profile, keys: lookupKeys(profile) };
}

async function loadShelves(db: Database, series: Profiled[]): Promise<SeriesIndex> {
  return new SeriesIndex(await seriesWithKeys(db, new Set(series.flatMap(({ keys }) => keys))));
}

/** Compares each series with its neighbours under each key, in both directions of time. */
async function findLinks(db: Database, series: Profiled[], shelves: SeriesIndex): Promise<RevisionRow[]> {
  const profiles = new Map(series.map(({ id, profile }) => [id, profile]));
  const pairs = series.flatMap(({ id, profile, keys }) =>
    [...shelves.findCandidates(profile, keys)]
      // Two of these series find each other, and are compared once.
      .filter((other) => !profiles.has(other) || other < id)
      .map((other) => [id, other] as const),
  );
  for (const { id, profile } of await loadSeries(
    db,
    new Set(pairs.map(([, other]) => other).filter((id) => !profiles.has(id))),
  )) {
    profiles.set(id, JSON.parse(profile) as SeriesFingerprint);
  }

  return pairs.flatMap(([one, other]) => {
    const [a, b] = [profiles.get(one), profiles.get(other)];
    if (!a || !b) return [];
    const [later, earlier, revision] = isLater(a, b)
      ? [one, other, findRevision(a, b)]
      : [other, one, findRevision(b, a)];
    if (!revision) return [];
    return {
      later,
      earlier,
      evidence: revision.evidence,
      patches: revision.patches && JSON.stringify(revision.patches),
    };
  });
}

/** Links anew what came, went or was shifted, and returns the series whose successors may differ. */
async function relink(db: Database, added: Profiled[], dropped: Profiled[]): Promise<number[]> {
  const moved = [...added, ...dropped];
  const shelves = await loadShelves(db, moved);
  const shiftedIds = new Set(moved.flatMap(({ profile, keys }) => shelves.shiftedBy(profile, keys)));
  for (const { id } of added) shiftedIds.delete(id);
  const shifted = (await loadSeries(db, shiftedIds)).map(toProfiled);

  const unlinked = await dropRevisions(db, [...dropped.map(({ id }) => id), ...shiftedIds]);
  const linked = [
    ...(await findLinks(db, added, shelves)),
    ...(await findLinks(db, shifted, await loadShelves(db, shifted))),
  ];
  await insertRows(db, 'revisions', linked);
  const links = [...unlinked, ...linked];
  const rivals = await linkedByCircumstance(db, new Set(links.map(({ later }) => later)));
  return [...links.map(({ earlier }) => earlier), ...rivals];
}

/**
 * Stores series in place of the former ones, and links them to their other revisions. Returns the
 * series whose patches may have changed state.
 */
export async function saveSeries(
  db: Database,
  assembled: Assembly['series'],
  formerIds: Set<number>,
  relinksAll: boolean,
): Promise<number[]> {
  const outdated = new Map((await loadSeries(db, formerIds)).map((row) => [row.id, row]));
  const changed: (Profiled & { row: SeriesRow })[] = [];
  for (const { series, fingerprint: profile } of assembled) {
    const row = {
      id: series.key.id,
      total: series.total,
      version: series.version ?? 1,
      present: profile.patches.length,
      complete: bit(series.isComplete),
      profile: JSON.stringify(profile),
    };
    if (!relinksAll && isDeepStrictEqual(row, outdated.get(row.id))) outdated.delete(row.id);
    else changed.push({ id: row.id, row, profile, keys: lookupKeys(profile) });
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
  const revised = await relink(db, changed, [...outdated.values()].map(toProfiled));
  return [...revised, ...changed.map(({ id }) => id)];
}
