import type { SeriesRecord } from './series-record.ts';
import type { SeriesSummary } from './series-summary.ts';
import { formatCount } from '../phrases/count.ts';
import { SAID_FINISHED } from '../../assemble/said-finished.ts';
import type { Party } from '../../assemble/turn.ts';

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
export function describeSize(series: SeriesRecord | SeriesSummary): string {
  const { complete, total, landedCount } = series;
  const count = 'patches' in series ? series.patches.length : series.patchCount;
  const size = complete ? formatCount(count, 'patch', 'patches') : `${count} of ${total} patches`;
  return landedCount > 0 ? `${size}, ${landedCount} landed` : size;
}

export function headingOfTurn({ on, reason }: { on: Party; reason: string }): string {
  return SAID_FINISHED.includes(reason) ? 'Said to be finished' : PARTY_HEADINGS[on];
}
