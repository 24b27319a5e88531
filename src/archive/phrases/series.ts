import type { SeriesRecord } from '../read/series-record.ts';

const MAX_NAMED = 20;

/** Such as "patch 2, 5" or "patch 2, 3 and 80 more". */
export function describeMissing({ missing, missingCount }: SeriesRecord): string {
  const more = missingCount > MAX_NAMED ? ` and ${missingCount - MAX_NAMED} more` : '';
  return `patch ${missing.slice(0, MAX_NAMED).join(', ')}${more}`;
}
