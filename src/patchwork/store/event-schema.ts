// Patchwork's events are per project and finer than ours, so they have a log and ids of their own.
import type { Generated } from 'kysely';

/** Each of these is logged once for what it is about, however often that is assembled again. */
export const ARRIVAL_CATEGORIES = [
  'series-created',
  'cover-created',
  'patch-created',
  'patch-completed',
  'series-completed',
  'cover-comment-created',
  'patch-comment-created',
] as const;
export const CATEGORIES = [
  ...ARRIVAL_CATEGORIES,
  'patch-state-changed',
  'patch-delegated',
  'patch-relation-changed',
  'check-created',
] as const;
export type Category = (typeof CATEGORIES)[number];

export interface PatchworkEventTables {
  patchwork_events: {
    id: Generated<number>;
    category: Category;
    list: string;
    /** The patch or the cover. For a series, the mail that its id is tied to. */
    message_id: string;
    /** The Message-ID of the comment. */
    comment: string | null;
    /** The row id of the check. */
    check_id: number | null;
    /** The state, delegate or relation before and after a change. */
    previous: string | null;
    current: string | null;
    actor: string | null;
    /** In microseconds since 1970. It rises with the id, and no two events share one. */
    logged: number;
    /** An event past its retention stays only to stop itself from being logged again. */
    is_expired: Generated<0 | 1>;
  };
  /** The mails that reached a list as news, and not as history. Only they cause events. */
  patchwork_news: { message_id: string; list: string };
}
