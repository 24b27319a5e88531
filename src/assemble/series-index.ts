import { bisector, group } from 'd3-array';
import { byDate } from './mail-facts.ts';
import { isTimeless } from './series-fingerprint.ts';
import { MAX_COMPARED, WINDOW_MS } from './thresholds.ts';

export interface Dated {
  date: number | null;
  messageId: string;
}

export interface IndexEntry extends Dated {
  key: number;
  id: number;
}

const dateOrder = bisector<Dated, Dated>(byDate);

/** For each lookup key, the series that have it, in order of date. */
export class SeriesIndex {
  private readonly byKey: Map<number, IndexEntry[]>;

  constructor(entries: IndexEntry[]) {
    this.byKey = group(entries.toSorted(byDate), ({ key }) => key);
  }

  /** The series to compare with this one, itself among them. */
  findCandidates(series: Dated, keys: number[]): Set<number> {
    const isNear = ({ date }: Dated) => Math.abs((date ?? 0) - (series.date ?? 0)) <= WINDOW_MS.COMPARED;
    const ids = new Set<number>();
    for (const key of keys) {
      const { entries, at } = this.locate(series, key);
      for (const other of entries.slice(
        Math.max(0, at - MAX_COMPARED.SERIES_EACH_SIDE),
        at + MAX_COMPARED.SERIES_EACH_SIDE + 1,
      ))
        if (isTimeless(key) || isNear(other)) ids.add(other.id);
    }
    return ids;
  }

  /** The series that gain or lose an earlier candidate when this one is added or removed. */
  shiftedBy(series: Dated, keys: number[]): number[] {
    return keys.flatMap((key) => {
      const { entries, at } = this.locate(series, key);
      return entries
        .slice(Math.max(at, MAX_COMPARED.SERIES_EACH_SIDE), at + MAX_COMPARED.SERIES_EACH_SIDE + 1)
        .map(({ id }) => id);
    });
  }

  /** Finds the position that a series has, or would have, among those with one key. */
  private locate(series: Dated, key: number): { entries: IndexEntry[]; at: number } {
    const entries = this.byKey.get(key) ?? [];
    return { entries, at: dateOrder.left(entries, series) };
  }
}
