import type { Declarations } from '../../store/tables.ts';
import type { PatchworkEventTables } from './event-schema.ts';
import type { PatchworkTables } from './schema.ts';

declare module '../../store/schema.ts' {
  interface Schema extends PatchworkTables, PatchworkEventTables {}
}

// prettier-ignore
export const PATCHWORK_TABLES: Declarations<PatchworkTables & PatchworkEventTables> = {
  // An id outlives what it named, so that it is not given again.
  patchwork_ids: { lifetime: 'durable', pagedBy: 'key' },
  patchwork_mails: { lifetime: 'derived', pagedBy: 'message', belongsTo: { message: 'mail' } },
  patchwork_fields: { lifetime: 'durable', pagedBy: 'message_id', belongsTo: { message_id: 'messageId' } },
  patchwork_profiles: { lifetime: 'durable', pagedBy: 'key' },
  patchwork_migrated: { lifetime: 'durable', pagedBy: 'field' },
  patchwork_events: { lifetime: 'durable', pagedBy: 'serial', belongsTo: { message_id: 'messageId', comment: 'messageId' } },
  patchwork_news: { lifetime: 'durable', pagedBy: 'message_id', belongsTo: { message_id: 'messageId' } },
};
