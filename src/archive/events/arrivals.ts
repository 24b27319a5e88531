import type { Store } from '../../store/dialect/dialect.ts';
import { loadRows } from '../../store/index/messages.ts';
import type { Database } from '../../store/schema.ts';
import type { Reassembled } from '../index/reassemble.ts';
import { toReviewRecord } from '../read/mail-status.ts';
import { announce, stateHappenings, type Happening } from './event-log.ts';

/** Reports new mail, and all that it brought about. */
export async function announceArrivals(
  db: Database,
  store: Store,
  arrived: number[],
  { completed, reviews, changes, superseded }: Reassembled,
): Promise<void> {
  const rows = await loadRows(db, 'id', [
    ...arrived,
    ...reviews.flatMap(({ message, source }) => [message, source]),
    ...superseded.map(({ by }) => by),
  ]);
  const byId = new Map(rows.map((row) => [row.id, row]));
  const named = (id: number) => byId.get(id)?.message_id ?? '';
  const isPatch = (id: number) => byId.get(id)?.kind === 'patch';
  const isNew = new Set(arrived);

  await announce(db, store, [
    // A copy that is not the one shown has no row, and is left out.
    ...arrived.flatMap((about): Happening[] => [
      { type: 'message.received', about },
      ...(isPatch(about) ? [{ type: 'patch.received' as const, about }] : []),
    ]),
    ...completed.map(({ series, firstPatch }): Happening => ({
      type: 'series.completed',
      about: series,
      once: firstPatch,
    })),
    ...reviews
      .filter(({ message }) => isPatch(message))
      .map((review): Happening => ({
        type: 'review.added',
        about: review.message,
        details: { review: toReviewRecord(review, named(review.source)) },
      })),
    ...stateHappenings(
      changes.filter(({ id }) => !isNew.has(id)),
      null,
    ),
    ...superseded.map(({ series, by, firstPatch }): Happening => ({
      type: 'series.superseded',
      about: series,
      once: firstPatch,
      details: { supersededBy: named(by) },
    })),
  ]);
}
