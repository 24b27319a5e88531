import { group } from 'd3-array';
import { holdsAllParts } from '../../git/parts.ts';
import type { Database } from '../../store/schema.ts';
import { loadMatchedCommits } from '../../store/tracking/states.ts';

/** The commits that each of these mails matches. A mail with several commits has none until each is matched. */
export async function loadFinishingCommits(db: Database, ids: number[]) {
  const commits = group(await loadMatchedCommits(db, ids), ({ message }) => message);
  return new Map([...commits].filter(([, matches]) => holdsAllParts(matches)));
}
