import type { BaseEvidence } from '../../git/bases/model.ts';
import { loadBases } from '../../store/bases/bases.ts';
import type { BaseResult } from '../../store/bases/schema.ts';
import type { Database } from '../../store/schema.ts';
import { loadRefs } from '../../store/bases/refs.ts';
import { toSeriesRef, type SeriesRef } from './series-ref.ts';

export { BASE_EVIDENCE } from '../../git/bases/model.ts';

export interface Base {
  commit: string;
  evidence: BaseEvidence;
  /** The id of the linked repository that has the commit, and its linked ref. */
  repository: number;
  ref: string;
  /** The keys of the series that have not landed and must be applied first. */
  needs: string[];
}

export interface Conflict {
  /** The file that the commit changed, of all the `files` in which `git am` fails. An old event has only this. */
  file: string;
  files?: string[];
  /** The commit in the way, with its title and its committer's date. */
  commit: string;
  title: string;
  date: string;
  ref: string;
  /** The Message-ID of the first patch that fails. */
  patch: string;
  /** Present if a three-way merge resolves it, so that the author need do nothing. */
  merges?: true;
}

export interface BaseFields {
  /** The commit that the whole series has applied to. */
  base: Base | null;
  /** Whether an open series applies to the tip of a linked branch, or null if that is not known. */
  applies: boolean | null;
  conflict: Conflict | null;
  /** The patches that `applies` and `conflict` are about, if some of the series are left out. */
  remaining: string[] | null;
  git: SeriesRef | null;
}

export function baseOf(row: BaseResult | undefined): Base | null {
  return JSON.parse(row?.base ?? 'null') as Base | null;
}

/** `place` is the series' key and the list of its base's repository, which name its ref. */
export function toBaseFields(
  row: BaseResult | undefined,
  place?: { key: string; list: string | null },
): BaseFields {
  return {
    base: baseOf(row),
    applies: !row || row.applies === null ? null : row.applies === 1,
    conflict: JSON.parse(row?.conflict ?? 'null') as Conflict | null,
    remaining: JSON.parse(row?.remaining ?? 'null') as string[] | null,
    git: row?.head && place?.list ? toSeriesRef(place.list, place.key, row.head) : null,
  };
}

/** Loads what is stored for these series, and works nothing out. */
export async function loadBaseFields(
  db: Database,
  series: number[],
): Promise<(series: number) => BaseFields> {
  const rows = await loadBases(db, series);
  const withRef = [...rows.values()].flatMap((row) => (row.head ? row.series : []));
  const places = new Map((await loadRefs(db, withRef)).map((place) => [place.series, place]));
  return (id) => toBaseFields(rows.get(id), places.get(id));
}
