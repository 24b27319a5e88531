import { loadRows } from '../../store/index/messages.ts';
import { loadPreviousRevisions } from '../../store/index/series.ts';
import type { Database, MessageRow } from '../../store/schema.ts';
import { findLatestRevision } from './successors.ts';

/** This bounds a chain of revisions, such as that of a patch that a bot posts daily. */
const MAX_STEPS = 30;

/** The key mail of the latest series that continues this one, if there is one. */
export async function findNewestRevision(db: Database, series: number): Promise<MessageRow | undefined> {
  const latest = await findLatestRevision(db, series);
  return latest === series ? undefined : (await loadRows(db, 'id', [latest]))[0];
}

/** Loads the earlier revisions of these series, and returns a test for whether one series revises another. */
export async function loadAncestry(db: Database, series: number[]) {
  const previous = new Map<number, number>();
  for (let step = 0, oldest = new Set(series); oldest.size > 0 && step < MAX_STEPS; step++) {
    const links = [...(await loadPreviousRevisions(db, oldest)).values()];
    for (const { later, earlier } of links) previous.set(later, earlier);
    oldest = new Set(links.map(({ earlier }) => earlier).filter((id) => !previous.has(id)));
  }
  return (later: MessageRow, earlier: MessageRow): boolean => {
    if (later.series === earlier.series)
      return later.position === earlier.position && earlier.replaced === 1 && later.date > earlier.date;
    let at = previous.get(later.series ?? 0);
    for (let step = 0; at !== undefined && at !== earlier.series && step < MAX_STEPS; step++)
      at = previous.get(at);
    return at === earlier.series;
  };
}
