import { group } from 'd3-array';
import type { Database } from '../../store/schema.ts';
import { loadSeriesDelegates } from '../../store/tracking/delegates.ts';
import { loadLists, loadMessageIds } from '../../store/index/messages.ts';
import { readSeriesSummaries, type SeriesSummary } from '../read/series-summary.ts';

/** A row of a table of series, with who has it and who may triage it. */
export interface TriageRow extends SeriesSummary {
  /** Everyone who has one of its patches. */
  delegates: string[];
  lists: string[];
}

/** The series with these ids, in the same order. */
export async function readTriageRows(db: Database, ids: number[]): Promise<TriageRow[]> {
  const keys = await loadMessageIds(db, ids);
  const delegates = group(await loadSeriesDelegates(db, ids), ({ series }) => keys.get(series ?? 0));
  const lists = group(await loadLists(db, ids), ({ message }) => keys.get(message));
  return (await readSeriesSummaries(db, ids)).map((row) => ({
    ...row,
    delegates: (delegates.get(row.key) ?? []).flatMap(({ delegate }) => delegate ?? []),
    lists: (lists.get(row.key) ?? []).map(({ list }) => list),
  }));
}
