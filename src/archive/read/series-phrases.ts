import type { SeriesRecord } from './series-record.ts';
import { formatCount } from '../phrases/count.ts';

const MAX_NAMED = 20;

/** Such as "patch 2, 5" or "patch 2, 3 and 80 more". */
export function describeMissing({ missing, missingCount }: SeriesRecord): string {
  const more = missingCount > MAX_NAMED ? ` and ${missingCount - MAX_NAMED} more` : '';
  return `patch ${missing.slice(0, MAX_NAMED).join(', ')}${more}`;
}

export const PARTY_HEADINGS = {
  maintainer: 'Ready to apply',
  review: 'Needs review',
  author: 'Waiting on the author',
} as const;

/** Such as "3 patches", "2 of 3 patches" or "3 patches, 2 landed". */
export function describeSize({ patches, complete, total, landedCount }: SeriesRecord): string {
  const size = complete
    ? formatCount(patches.length, 'patch', 'patches')
    : `${patches.length} of ${total} patches`;
  return landedCount > 0 ? `${size}, ${landedCount} landed` : size;
}
