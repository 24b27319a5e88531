// Which series continues another. A patch that is split off revises its series too, but does not continue it.
import { loadRows } from '../../store/index/messages.ts';
import { loadLaterRevisions, loadPreviousRevisions } from '../../store/index/series.ts';
import type { Database } from '../../store/schema.ts';
import { isCurrentPatch } from '../settle/current-patch.ts';

/** This bounds a chain of revisions, such as that of a patch that a bot posts daily. */
export const MAX_REVISIONS = 100;

/** The links to the series whose previous revision is one of these. */
export async function loadSuccessors(db: Database, series: number[]) {
  const later = new Set((await loadLaterRevisions(db, series)).map((link) => link.later));
  return [...(await loadPreviousRevisions(db, later)).values()].filter(({ earlier }) =>
    series.includes(earlier),
  );
}

/** The successor that takes over most of the patches that have not landed, if there is one. */
export async function findNextRevision(db: Database, series: number): Promise<number | undefined> {
  const links = await loadSuccessors(db, [series]);
  if (links.length === 0) return undefined;
  const patches = (await loadRows(db, 'series', [series])).filter((row) => isCurrentPatch({ row }));
  const left = new Set(patches.flatMap(({ id, state }) => (state === 'accepted' ? [] : id)));
  if (patches.length > 0 && left.size === 0) return undefined;
  const continuing = links.filter(
    ({ patches: resent }) =>
      resent === null || (JSON.parse(resent) as number[]).filter((id) => left.has(id)).length * 2 > left.size,
  );
  const guessed = new Set(continuing.flatMap((link) => (link.evidence === 'circumstance' ? link.later : [])));
  const keys = await loadRows(
    db,
    'id',
    continuing.map(({ later }) => later),
  );
  return keys
    .sort(
      (a, b) =>
        Number(guessed.has(b.id)) - Number(guessed.has(a.id)) ||
        (a.version ?? 1) - (b.version ?? 1) ||
        a.date - b.date ||
        (a.message_id < b.message_id ? -1 : 1),
    )
    .at(-1)?.id;
}

/** The last of the series that continue this one, or the series itself. */
export async function findLatestRevision(db: Database, seriesId: number): Promise<number> {
  const passed = new Set<number>();
  let latest = seriesId;
  while (passed.add(latest).size < MAX_REVISIONS) {
    const next = await findNextRevision(db, latest);
    if (next === undefined || passed.has(next)) break;
    latest = next;
  }
  return latest;
}

/** The revisions that led to a series, from its previous one back to the first. */
export async function findEarlierRevisions(db: Database, series: number): Promise<number[]> {
  const found = new Set([series]);
  // The loop also visits what it adds.
  for (const at of found) {
    const link = (await loadPreviousRevisions(db, [at])).get(at);
    if (link && found.size < MAX_REVISIONS) found.add(link.earlier);
  }
  return [...found].slice(1);
}
