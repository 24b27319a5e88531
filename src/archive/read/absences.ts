// Why one of two revisions lacks a patch, where its author neither dropped nor added it.
import { findByMessageIds, type IndexedMail } from '../../store/index/messages.ts';
import { loadSeries } from '../../store/index/series.ts';
import type { Database } from '../../store/schema.ts';
import { loadLandings } from '../references/landings.ts';

export type Absence = 'landed' | 'missing';

/** Those that landed themselves, or in a version that was sent before `date`. */
async function filterLanded(db: Database, patches: IndexedMail[], date: number): Promise<IndexedMail[]> {
  if (patches.length === 0) return [];
  const landingsOf = await loadLandings(
    db,
    patches.map(({ row }) => row),
  );
  const versionOf = ({ row }: IndexedMail) => landingsOf(row).landedRevision?.messageId;
  const versions = await findByMessageIds(
    db,
    patches.flatMap((patch) => versionOf(patch) ?? []),
  );
  const sentBefore = new Set(versions.flatMap((row) => (row.date < date ? row.message_id : [])));
  return patches.filter((patch) => patch.row.state === 'accepted' || sentBefore.has(versionOf(patch) ?? ''));
}

/** Those that fit into the gaps of the other series. If there are too few gaps, the positions decide. */
async function filterMissing(db: Database, patches: IndexedMail[], other: IndexedMail[]) {
  if (other.length === 0 || patches.length === 0) return patches;
  const [series] = await loadSeries(db, [other[0]?.row.series ?? 0]);
  if (!series?.total || series.complete) return [];
  const { total } = series;
  if (patches.length <= total - other.length) return patches;
  const filled = new Set(other.map(({ row }) => row.position));
  return patches.filter(({ row: { position } }) => !filled.has(position) && (position ?? 0) <= total);
}

/** `pairs` gives the earlier version of each later patch that has one. */
export async function explainAbsences(
  db: Database,
  earlier: IndexedMail[],
  later: IndexedMail[],
  pairs: Map<IndexedMail, IndexedMail>,
): Promise<Map<IndexedMail, Absence>> {
  const kept = new Set(pairs.values());
  const gone = earlier.filter((patch) => !kept.has(patch));
  const landed = await filterLanded(db, gone, later[0]?.row.date ?? Infinity);
  const absences = new Map(landed.map((patch): [IndexedMail, Absence] => [patch, 'landed']));
  const unexplained = gone.filter((patch) => !absences.has(patch));
  const added = later.filter((patch) => !pairs.has(patch));
  for (const patch of await filterMissing(db, unexplained, later)) absences.set(patch, 'missing');
  for (const patch of await filterMissing(db, added, earlier)) absences.set(patch, 'missing');
  return absences;
}
