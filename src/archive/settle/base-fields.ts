import type { BaseEvidence } from '../../git/bases/model.ts';
import { loadBases } from '../../store/bases/bases.ts';
import type { BaseResult } from '../../store/bases/schema.ts';
import type { Database } from '../../store/schema.ts';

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
  file: string;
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
}

export function toBaseFields(row: BaseResult | undefined): BaseFields {
  return {
    base: JSON.parse(row?.base ?? 'null') as Base | null,
    applies: !row || row.applies === null ? null : row.applies === 1,
    conflict: JSON.parse(row?.conflict ?? 'null') as Conflict | null,
  };
}

/** Loads what is stored for these series, and works nothing out. */
export async function loadBaseFields(
  db: Database,
  series: number[],
): Promise<(series: number) => BaseFields> {
  const rows = await loadBases(db, series);
  return (id) => toBaseFields(rows.get(id));
}
