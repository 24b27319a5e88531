import type { EventData, EventPayload } from '../http/event-payload.ts';

type SeriesFields = 'patches' | 'base' | 'applies' | 'conflict' | 'remaining' | 'git' | 'dependsOn';

/** The fields of `data` that each type of event always has, beyond the common ones. */
interface ExtraFields {
  'series.completed': SeriesFields;
  'series.updated': SeriesFields;
  'series.base_found': SeriesFields;
  'series.base_not_found': SeriesFields;
  'series.retest_requested': SeriesFields | 'by' | 'context';
  'series.superseded': SeriesFields | 'supersededBy';
  'series.turn_changed': SeriesFields | 'waiting' | 'previousWaiting';
  'review.added': 'review';
  'patch.state_changed': 'previousState' | 'by';
  'patch.delegated': 'delegate' | 'previousDelegate' | 'by';
  'check.added': 'check';
  'patch.landed': 'commit' | 'evidence';
}

type EventOfType<Type> = Type extends EventPayload['type']
  ? {
      type: Type;
      timestamp: string;
      data: EventData & Required<Pick<EventData, ExtraFields[Type & keyof ExtraFields]>>;
    }
  : never;

/** The JSON body of a request to a webhook. Testing `type` narrows `data`. Later releases may add types. */
export type WebhookEvent =
  EventOfType<EventPayload['type']> | { type: 'webhook.test'; timestamp: string; data: { webhook: number } };
