import { group } from 'd3-array';
import { loadRows } from '../../store/index/messages.ts';
import { loadLaterRevisions } from '../../store/index/series.ts';
import { filterForeign } from '../../store/landing/files.ts';
import { loadSeriesProjects } from '../../store/projects/projects.ts';
import type { Database, MessageRow } from '../../store/schema.ts';
import { loadLatestAnnotations } from '../../store/tracking/annotations.ts';
import { loadFinishingCommits } from './finishing-commits.ts';
import { loadPullRevisers } from './pulls.ts';
import { loadReports } from './reports.ts';
import type { PatchFacts } from './state-rules.ts';

/** The key mail of the first series that revises each whole series, and each single patch. */
async function loadRevisers(db: Database, series: Set<number>) {
  const links = await loadLaterRevisions(db, series);
  const linksFrom = group(links, ({ later }) => later);
  const [ofSeries, ofPatch] = [new Map<number, MessageRow>(), new Map<number, MessageRow>()];
  const latestFirst = (await loadRows(db, 'id', linksFrom.keys())).sort(
    (a, b) => b.date - a.date || (b.message_id > a.message_id ? 1 : -1),
  );
  // A revision whose patches all ask to be ignored is in no queue, so the work would vanish from it.
  const members = await loadRows(db, 'series', linksFrom.keys());
  const patchesOf = group(
    members.filter(({ kind }) => kind === 'patch'),
    ({ series }) => series,
  );
  const isIgnored = (key: MessageRow) =>
    (patchesOf.get(key.id) ?? [key]).every(({ is_ignored }) => is_ignored);
  for (const later of latestFirst.filter((key) => !isIgnored(key))) {
    for (const { earlier, patches } of linksFrom.get(later.id) ?? []) {
      if (patches === null) ofSeries.set(earlier, later);
      else for (const patch of JSON.parse(patches) as number[]) ofPatch.set(patch, later);
    }
  }
  return ({ id, series: own }: MessageRow) => ofSeries.get(own ?? 0) ?? ofPatch.get(id);
}

/** Tells whether a patch is another project's on each of its lists. */
async function loadStrays(db: Database, rows: MessageRow[]) {
  const foreign = await filterForeign(
    db,
    rows.map(({ id }) => id),
  );
  const affected = new Set(rows.flatMap(({ id, series }) => (foreign.has(id) ? (series ?? []) : [])));
  const places = group(await loadSeriesProjects(db, affected), ({ series }) => series);
  return ({ id, series }: MessageRow) =>
    places
      .get(series ?? 0)
      ?.every(({ strays }) => strays === 'all' || (strays === 'foreign' && foreign.has(id))) ?? false;
}

/** Loads all that the state of each mail depends on. `rows` must hold every mail of their series. */
export async function loadPatchFacts(db: Database, rows: MessageRow[]): Promise<PatchFacts[]> {
  const ids = rows.map(({ id }) => id);
  const reviserOf = await loadRevisers(db, new Set(rows.flatMap(({ series }) => series ?? [])));
  const decisions = await loadLatestAnnotations(
    db,
    'decisions',
    rows.map(({ message_id }) => message_id),
  );
  const isStray = await loadStrays(db, rows);
  const commits = await loadFinishingCommits(db, ids);
  const [reports, pullRevisers] = [await loadReports(db, rows), await loadPullRevisers(db, rows)];
  const placeOf = ({ series, position }: MessageRow) => `${series} ${position}`;
  const current = new Map(rows.filter(({ replaced }) => !replaced).map((row) => [placeOf(row), row]));

  return rows.map((row) => {
    const commit = (landed: number) => {
      const match = commits.get(row.id)?.find((each) => each.landed === landed);
      return match && { source: match.hash, time: match.committed, evidence: match.evidence };
    };
    const replacement = row.replaced ? current.get(placeOf(row)) : undefined;
    const reviser = reviserOf(row) ?? pullRevisers.get(row.message_id)?.row;
    const report = reports.get(row.id);
    return {
      row,
      decision: decisions.get(row.message_id),
      landing: commit(1),
      lostCommit: commit(0),
      report: report && { source: report.messageId, time: report.date ?? 0 },
      replacement: replacement && { source: replacement.message_id, time: replacement.received },
      revision: reviser && { source: reviser.message_id, time: reviser.received, series: reviser.id },
      isForeign: isStray(row),
    };
  });
}
