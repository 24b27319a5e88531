import type { Assembly } from '../../assemble/assemble.ts';
import type { MessageRow } from '../../store/schema.ts';
import type { Change } from '../settle/changes.ts';

/**
 * Finds the series that were complete already, and now have another patch. That patch need not be the mail that
 * arrived: it may have waited for the reply that ties it to its series.
 */
export function findUpdatedSeries(
  assembled: Assembly['series'],
  storedRows: Map<number, MessageRow>,
  wereComplete: Set<number>,
): Change[] {
  return assembled.flatMap(({ series }) => {
    const former = storedRows.get((series.positions.get(1) ?? series.key).id)?.series;
    if (!series.isComplete || !former || !wereComplete.has(former)) return [];
    const [, patch] =
      [...series.current()].find(([position, { id }]) => {
        const stored = storedRows.get(id);
        return position > 0 && (stored?.series !== former || stored.replaced === 1);
      }) ?? [];
    return patch ? { type: 'updated', series: series.key.id, patch: patch.messageId } : [];
  });
}
