// Reads Patchwork's events. src/archive/events logs them.
import { index } from 'd3-array';
import type { Row } from '../../store/durable-schema.ts';
import { findByMessageIds, loadRows } from '../../store/index/messages.ts';
import { CATEGORIES, type Category } from '../store/event-schema.ts';
import {
  findPatchworkEvents,
  loadCheckRows,
  type EventListing,
  type EventSubject,
  type PatchworkEventRow,
} from '../store/events.ts';
import type { Database, MessageRow } from '../../store/schema.ts';
import { findMailById } from '../model/ids.ts';

export { CATEGORIES, type EventListing };

export interface PatchworkEvent {
  event: PatchworkEventRow;
  row: MessageRow;
  comment: MessageRow | undefined;
  check: Row<'checks'> | undefined;
}

/** The categories whose payload holds a series, a cover or a patch. */
const CATEGORIES_ABOUT: Record<'series' | 'cover' | 'patch', Category[]> = {
  series: ['series-created', 'series-completed', 'patch-completed'],
  cover: CATEGORIES.filter((category) => category.startsWith('cover-')),
  patch: CATEGORIES.filter((category) => /^(?:patch|check)-/.test(category)),
};

export async function findSubject(
  db: Database,
  kind: keyof typeof CATEGORIES_ABOUT,
  id: number,
): Promise<EventSubject | undefined> {
  const found = await findMailById(db, kind, id);
  if (!found) return undefined;
  const { series } = found.row;
  const rows = kind === 'series' && series !== null ? await loadRows(db, 'series', [series]) : [found.row];
  return {
    categories: CATEGORIES_ABOUT[kind],
    list: found.list,
    messageIds: rows.map((row) => row.message_id),
  };
}

/** `last` is the time of the last event, after which the next page starts. */
export async function listEvents(db: Database, listing: EventListing) {
  const { rows, total } = await findPatchworkEvents(db, listing);
  const messageIds = rows.flatMap(({ message_id, comment }) => [message_id, comment ?? message_id]);
  const mails = index(await findByMessageIds(db, new Set(messageIds)), ({ message_id }) => message_id);
  const checkIds = rows.flatMap(({ check_id }) => check_id ?? []);
  const checks = index(await loadCheckRows(db, checkIds), ({ id }) => id);
  const events = rows.flatMap((event): PatchworkEvent[] => {
    const row = mails.get(event.message_id);
    return row
      ? [{ event, row, comment: mails.get(event.comment ?? ''), check: checks.get(event.check_id ?? 0) }]
      : [];
  });
  return { events, total, last: rows.at(-1)?.logged };
}
