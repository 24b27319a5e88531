import { loadRows } from '../../store/index/messages.ts';
import type { AssemblyChanges } from '../index/reassemble.ts';
import type { Transaction } from '../transaction.ts';
import { toDelegateEvents, toStateEvents, type NewEvent } from './event-log.ts';
import { toReviewEvents } from './review-events.ts';

export function toCompletedEvents(completed: AssemblyChanges['completed']): NewEvent[] {
  return completed.map(({ series, firstPatch }) => ({
    type: 'series.completed',
    about: series,
    once: firstPatch,
  }));
}

/** Logs the events for new mails, and for the changes that they caused. */
export async function logArrivals(
  tx: Transaction,
  arrived: number[],
  { completed, updated, reviews, changes, superseded, delegates }: AssemblyChanges,
): Promise<void> {
  const rows = await loadRows(tx.db, 'id', [...arrived, ...superseded.map(({ by }) => by)]);
  const byId = new Map(rows.map((row) => [row.id, row]));
  const messageIdOf = (id: number) => byId.get(id)?.message_id ?? '';
  const isPatch = (id: number) => byId.get(id)?.kind === 'patch';
  const isNew = new Set(arrived);

  await tx.events.add([
    // A copy that is not the one shown has no row, and is left out.
    ...arrived.flatMap((about): NewEvent[] => [
      { type: 'message.received', about },
      ...(isPatch(about) ? [{ type: 'patch.received' as const, about }] : []),
    ]),
    ...toCompletedEvents(completed),
    ...updated.map(({ series, patch }): NewEvent => ({ type: 'series.updated', about: series, once: patch })),
    ...(await toReviewEvents(tx.db, reviews)),
    ...toStateEvents(
      changes.filter(({ id }) => !isNew.has(id)),
      null,
    ),
    ...toDelegateEvents(delegates, null),
    ...superseded.map(({ series, by, firstPatch }): NewEvent => ({
      type: 'series.superseded',
      about: series,
      once: firstPatch,
      details: { supersededBy: messageIdOf(by) },
    })),
  ]);
}
