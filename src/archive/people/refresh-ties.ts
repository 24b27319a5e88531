import type { Claim } from '../../assemble/ties.ts';
import type { Database } from '../../store/schema.ts';
import { toStateEvents, type NewEvent } from '../events/event-log.ts';
import { toReviewEvents } from '../events/review-events.ts';
import { refreshStates } from '../settle/states.ts';
import { updateTies } from './ties.ts';

/** Judges claims again after a change that is not one of mail, and returns the events to log. */
export async function refreshTies(
  db: Database,
  claims: Claim[],
  by: string | null = null,
): Promise<NewEvent[]> {
  if (claims.length === 0) return [];
  const { reviews, series } = await updateTies(db, claims);
  const { changes } = await refreshStates(db, new Set(series));
  return [...(await toReviewEvents(db, reviews)), ...toStateEvents(changes, by)];
}
