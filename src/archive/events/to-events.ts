// Which event each change calls for.
import type { EventType } from '../../store/durable-schema.ts';
import type { MessageRow } from '../../store/schema.ts';
import { toCheckRecord } from '../read/check-record.ts';
import { toReviewRecord } from '../read/mail-status.ts';
import type { Change } from '../settle/changes.ts';
import type { EventDetails } from './event-details.ts';

export interface NewEvent {
  type: EventType;
  /** The id of the mail, or of the series. */
  about: number;
  /** If this is set, only the first event of this type with this key is logged. */
  once?: string;
  details?: EventDetails;
}

/** The mails that `toEvents` needs for a change. */
export function mailsNamedBy(change: Change): number[] {
  if (change.type === 'reviewed') return [change.review.message, change.review.source];
  return change.type === 'superseded' ? [change.by] : [];
}

/** A cover's state and delegate only mirror those of its patches, and so have no events. */
export function toEvents(change: Change, by: string | null, mails: Map<number, MessageRow>): NewEvent[] {
  const messageIdOf = (id: number) => mails.get(id)?.message_id ?? '';
  switch (change.type) {
    case 'received': {
      const { id: about, facts } = change.copy;
      if (change.former || facts.causesNoEvent) return [];
      const arrival: NewEvent = { type: 'message.received', about };
      return facts.kind === 'patch' ? [arrival, { type: 'patch.received', about }] : [arrival];
    }
    case 'completed':
    case 'updated':
      return [{ type: `series.${change.type}`, about: change.series, once: change.patch }];
    case 'superseded': {
      const details = { supersededBy: messageIdOf(change.by) };
      return [{ type: 'series.superseded', about: change.series, once: change.patch, details }];
    }
    case 'reviewed': {
      const { message: about, source, has_unclear_scope } = change.review;
      if (mails.get(about)?.kind !== 'patch' || has_unclear_scope) return [];
      return [
        {
          type: 'review.added',
          about,
          details: { review: toReviewRecord(change.review, messageIdOf(source)) },
        },
      ];
    }
    case 'landed': {
      const { mail: about, messageId, commit, evidence } = change;
      return [{ type: 'patch.landed', about, once: `${commit} ${messageId}`, details: { commit, evidence } }];
    }
    case 'checked':
      return [{ type: 'check.added', about: change.mail, details: { check: toCheckRecord(change.check) } }];
    case 'retestRequested':
      return [
        { type: 'series.retest_requested', about: change.series, details: { by, context: change.context } },
      ];
    case 'baseTried':
      return [{ type: change.isFound ? 'series.base_found' : 'series.base_not_found', about: change.series }];
    case 'state': {
      const { row, previous: previousState } = change;
      return row.kind === 'cover'
        ? []
        : [{ type: 'patch.state_changed', about: row.id, details: { previousState, by } }];
    }
    case 'turn': {
      const { series: about, previousWaiting, waiting } = change;
      return [{ type: 'series.turn_changed', about, details: { previousWaiting, waiting } }];
    }
    case 'delegate': {
      const { row, previousDelegate, delegate } = change;
      const details = { previousDelegate, delegate, by };
      return row.kind === 'cover' ? [] : [{ type: 'patch.delegated', about: row.id, details }];
    }
    default:
      return [];
  }
}
