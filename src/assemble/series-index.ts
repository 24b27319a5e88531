import { group } from 'd3-array';
import { byDate } from './mail-facts.ts';
import { MAX_REVISION_GAP_MS } from './revisions.ts';

/** How many series on either side are compared, so that thousands with one title take linear time. */
const REACH = 32;

export interface Dated {
  date: number | null;
  messageId: string;
}

export interface IndexEntry extends Dated {
  key: number;
  id: number;
}

/** For each lookup key, the series that have it, in order of date. */
export class SeriesIndex {
  private readonly byKey: Map<number, IndexEntry[]>;

  constructor(entries: IndexEntry[]) {
    this.byKey = group(entries.toSorted(byDate), ({ key }) => key);
  }

  /** The series to compare with this one, itself among them. */
  findCandidates(series: Dated, keys: number[]): Set<number> {
    const isNear = ({ date }: Dated) => Math.abs((date ?? 0) - (series.date ?? 0)) <= MAX_REVISION_GAP_MS;
    const ids = new Set<number>();
    for (const key of keys) {
      const { shelf, at } = this.locate(series, key);
      for (const other of shelf.slice(Math.max(0, at - REACH), at + REACH + 1))
        if (isNear(other)) ids.add(other.id);
    }
    return ids;
  }

  /** The series whose reach gains or loses an earlier one when this one comes or goes. */
  shiftedBy(series: Dated, keys: number[]): number[] {
    return keys.flatMap((key) => {
      const { shelf, at } = this.locate(series, key);
      return shelf.slice(Math.max(at, REACH), at + REACH + 1).map(({ id }) => id);
    });
  }

  /** Where a series stands, or would stand. */
  private locate(series: Dated, key: number): { shelf: IndexEntry[]; at: number } {
    const shelf = this.byKey.get(key) ?? [];
    let [low, high] = [0, shelf.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (byDate(shelf[middle] ?? series, series) < 0) low = middle + 1;
      else high = middle;
    }
    return { shelf, at: low };
  }
}
