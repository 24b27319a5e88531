import type { Party } from '../../assemble/turn.ts';
import type { SeriesStatusRow } from '../../store/schema.ts';
import { toIso } from '../phrases/time.ts';

/** Whom an open series waits on. */
export interface Waiting {
  on: Party;
  /** Null if the mail behind it has no date. */
  since: string | null;
  reason: string;
  /** The Message-ID of the mail behind the reason. */
  source: string;
}

export function toWaiting(status: SeriesStatusRow | undefined): Waiting | null {
  if (!status?.waiting_on) return null;
  return {
    on: status.waiting_on,
    since: toIso(status.waiting_since || null),
    reason: status.waiting_reason ?? '',
    source: status.waiting_source ?? '',
  };
}
