import { isDeepStrictEqual } from 'node:util';
import type { Assembly } from '../assemble/assemble.ts';
import { lookupKeys, type Profile } from '../assemble/profile.ts';
import { findRevision, isLater, MAX_REVISION_GAP_MS } from '../assemble/revisions.ts';
import { groupBy, insertRows } from '../store/chunks.ts';
import { bit, type Database, type RevisionRow, type SeriesRow } from '../store/schema.ts';
import { dropSeries, loadSeries, seriesWithKeys } from '../store/series.ts';

interface Profiled {
  id: number;
  profile: Profile;
  keys: number[];
}

/** Compares each series with those that share a key, in both directions of time. */
async function findLinks(db: Database, changed: Profiled[]): Promise<RevisionRow[]> {
  const byKey = groupBy(
    await seriesWithKeys(db, new Set(changed.flatMap(({ keys }) => keys))),
    ({ key }) => key,
  );
  const profiles = new Map(changed.map(({ id, profile }) => [id, profile]));
  const pairs = changed.flatMap(({ id, profile, keys }) => {
    const isNear = (date: number) => Math.abs(date - (profile.date ?? 0)) <= MAX_REVISION_GAP_MS;
    const others = keys.flatMap((key) => byKey.get(key) ?? []).filter(({ date }) => isNear(date));
    // Two changed series find each other, and are compared once.
    const unique = [...new Set(others.map(({ series }) => series))].filter(
      (other) => !profiles.has(other) || other < id,
    );
    return unique.map((other) => [id, other] as const);
  });
  for (const { id, profile } of await loadSeries(
    db,
    new Set(pairs.map(([, other]) => other).filter((id) => !profiles.has(id))),
  )) {
    profiles.set(id, JSON.parse(profile) as Profile);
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

/**
 * Stores series in place of the former ones, and links them to their other revisions. Returns the
 * series whose patches may have changed state.
 */
export async function saveSeries(
  db: Database,
  assembled: Assembly['series'],
  formerIds: Set<number>,
): Promise<number[]> {
  const outdated = new Map((await loadSeries(db, formerIds)).map((row) => [row.id, row]));
  const changed: (Profiled & { row: SeriesRow })[] = [];
  for (const { series, profile } of assembled) {
    const row = {
      id: series.key.id,
      total: series.total,
      version: series.version ?? 1,
      present: profile.patches.length,
      complete: bit(series.isComplete),
      profile: JSON.stringify(profile),
    };
    if (isDeepStrictEqual(row, outdated.get(row.id))) outdated.delete(row.id);
    else changed.push({ id: row.id, row, profile, keys: lookupKeys(profile) });
  }

  const unlinked = await dropSeries(db, [...outdated.keys()]);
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
  const links = await findLinks(db, changed);
  await insertRows(db, 'revisions', links);
  return [...unlinked, ...links.map(({ earlier }) => earlier), ...changed.map(({ id }) => id)];
}
