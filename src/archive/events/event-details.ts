import type { Evidence } from '../../git/match.ts';
import type { State } from '../../query/tree.ts';
import type { ReviewRecord } from '../read/mail-status.ts';
import type { CheckRecord } from '../read/check-record.ts';
import type { Waiting } from '../settle/waiting.ts';

/** The fields that only some types of event have. */
export interface EventDetails {
  review?: ReviewRecord;
  check?: CheckRecord;
  /** The check to run again, or null for all. */
  context?: string | null;
  previousState?: State | null;
  /** Who made the change, or null if the archive computed it. */
  by?: string | null;
  waiting?: Waiting;
  previousWaiting?: Waiting | null;
  delegate?: string | null;
  previousDelegate?: string | null;
  supersededBy?: string;
  commit?: string;
  evidence?: Evidence;
}
