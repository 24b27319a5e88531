// The series whose patches have all landed, which a list's thanks and a thread's feed tell of.
import { group, max } from 'd3-array';
import { loadMails, loadRows, type IndexedMail } from '../../store/index/messages.ts';
import { filterComplete } from '../../store/index/series.ts';
import type { Database } from '../../store/schema.ts';
import { loadLandings } from '../references/landings.ts';
import { isCurrentPatch } from '../settle/current-patch.ts';

export interface LandedSeries {
  key: IndexedMail;
  /** All its mails, in order, including the patches that were replaced. */
  mails: IndexedMail[];
  /** The Message-ID of its first patch as that was first sent. A late cover changes the key, but not this. */
  firstPatch: string;
  patches: { title: string; commits: string[] }[];
  /** The date of its last commit. */
  date: string;
}

/** Keeps the series that are complete, and have a commit that is not reverted for each patch. */
export async function loadLandedSeries(db: Database, ids: Iterable<number>): Promise<LandedSeries[]> {
  const mails = (await loadMails(db, 'series', [...(await filterComplete(db, ids))])).sort(
    ({ row: a }, { row: b }) => (a.position ?? 0) - (b.position ?? 0) || a.date - b.date,
  );
  const landingsOf = await loadLandings(
    db,
    mails.map(({ row }) => row),
  );
  const standing = ({ row }: IndexedMail) =>
    row.is_notice ? [] : landingsOf(row).landed.filter(({ revertedBy }) => !revertedBy);
  return [...group(mails, ({ row }) => row.series)].flatMap(([id, members]) => {
    const key = members.find(({ row }) => row.id === id);
    const first = members.find(({ row }) => row.kind === 'patch');
    const current = members.filter(isCurrentPatch);
    const date = max(current.flatMap(standing), (landing) => landing.date);
    if (!key || !first || !date || current.some((patch) => standing(patch).length === 0)) return [];
    const patches = current.map((patch) => ({
      title: patch.facts.seriesPart?.title ?? '',
      commits: standing(patch).map(({ commit }) => commit),
    }));
    return { key, mails: members, firstPatch: first.row.message_id, patches, date };
  });
}

export async function loadLandedSeriesOfThread(db: Database, thread: number): Promise<LandedSeries[]> {
  const accepted = (await loadRows(db, 'thread', [thread])).filter(({ state }) => state === 'accepted');
  return loadLandedSeries(db, new Set(accepted.flatMap(({ series }) => series ?? [])));
}
