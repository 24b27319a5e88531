import type { Selectable } from 'kysely';
import { hasRows } from '../../store/admin/tables.ts';
import { inChunks, insertRows } from '../../store/chunks.ts';
import { isOnList } from '../../store/read/on-list.ts';
import type { Database, Schema } from '../../store/schema.ts';
import { ARRIVAL_CATEGORIES, CATEGORIES, type Category } from './event-schema.ts';

export type PatchworkEventRow = Selectable<Schema['patchwork_events']>;
export type NewPatchworkEvent = Pick<PatchworkEventRow, 'category' | 'list' | 'message_id'> &
  Partial<Pick<PatchworkEventRow, 'comment' | 'check_id' | 'previous' | 'current' | 'actor'>>;

const MICROSECONDS_PER_MS = 1000;
const NO_DETAILS = { comment: null, check_id: null, previous: null, current: null, actor: null };

/**
 * There is one writer at a time, so ids follow the order of commits. Dates do too, even if a writer's clock is
 * behind. They start in a new millisecond, for pollers whose dates are no finer than that.
 */
export async function insertPatchworkEvents(db: Database, events: NewPatchworkEvent[]): Promise<void> {
  if (events.length === 0) return;
  const last = await db
    .selectFrom('patchwork_events')
    .select('logged')
    .orderBy('id', 'desc')
    .limit(1)
    .executeTakeFirst();
  const start = Math.max(Date.now(), Math.floor((last?.logged ?? 0) / MICROSECONDS_PER_MS) + 1);
  await insertRows(
    db,
    'patchwork_events',
    events.map((event, at) => ({ ...NO_DETAILS, ...event, logged: start * MICROSECONDS_PER_MS + at })),
  );
}

/** Loads the arrivals that were ever logged about these mails, expired ones included. */
export function loadLoggedArrivals(db: Database, messageIds: Iterable<string>) {
  return inChunks(new Set(messageIds), (chunk) =>
    db
      .selectFrom('patchwork_events')
      .select(['category', 'list', 'message_id', 'comment'])
      .where('message_id', 'in', chunk),
  );
}

export function loadNews(db: Database, messageIds: Iterable<string>) {
  return inChunks(new Set(messageIds), (chunk) =>
    db.selectFrom('patchwork_news').selectAll().where('message_id', 'in', chunk),
  );
}

/** Loads the mails with no state that are about these mails, or in these threads, oldest first. */
export function loadReplies(db: Database, column: 'about' | 'thread', ids: Iterable<number>) {
  return inChunks(new Set(ids), (chunk) =>
    db
      .selectFrom('messages')
      .selectAll()
      .where(column, 'in', chunk)
      .where('state', 'is', null)
      .orderBy('date')
      .orderBy('id'),
  );
}

export function loadCheckRows(db: Database, ids: number[]) {
  return inChunks(ids, (chunk) => db.selectFrom('checks').selectAll().where('id', 'in', chunk));
}

export function loadLatestCheckIds(db: Database, messageIds: Iterable<string>) {
  return inChunks(new Set(messageIds), (chunk) =>
    db
      .selectFrom('checks')
      .select(['id', 'message_id', 'context'])
      .where('message_id', 'in', chunk)
      .where('is_latest', '=', 1),
  );
}

/** The events of some categories about some mails on one list. */
export interface EventSubject {
  categories: Category[];
  list: string;
  messageIds: string[];
}

/** An event must match every field that is set, and any one value of each. */
export interface EventFilter {
  categories: Category[];
  lists?: string[];
  actors?: string[];
  subjects: EventSubject[][];
  /** In microseconds. `since` is included, and `before` is not. */
  since?: number;
  before?: number;
}

export interface EventListing {
  filter: EventFilter;
  isDescending: boolean;
  /** The time of an event. Only those that follow it in this order are listed and counted. */
  after?: number;
  limit: number;
  offset: number;
}

export async function findPatchworkEvents(
  db: Database,
  { filter, isDescending, after, limit, offset }: EventListing,
): Promise<{ rows: PatchworkEventRow[]; total: number }> {
  const { categories, lists, actors, subjects, since, before } = filter;
  if ([categories, lists, actors, ...subjects].some((values) => values?.length === 0))
    return { rows: [], total: 0 };
  let events = db.selectFrom('patchwork_events').where('is_expired', '=', 0);
  if (await hasRows(db, 'withdrawals'))
    events = events
      .where(isOnList('patchwork_events.message_id', 'patchwork_events.list'))
      .where((eb) => eb('comment', 'is', null).or(isOnList('comment', 'patchwork_events.list')));
  if (categories.length < CATEGORIES.length) events = events.where('category', 'in', categories);
  if (lists) events = events.where('list', 'in', lists);
  if (actors) events = events.where('actor', 'in', actors);
  if (since !== undefined) events = events.where('logged', '>=', since);
  if (before !== undefined) events = events.where('logged', '<', before);
  if (after !== undefined) events = events.where('logged', isDescending ? '<' : '>', after);
  for (const anyOf of subjects)
    events = events.where((eb) =>
      eb.or(
        anyOf.map((subject) =>
          eb.and([
            eb('message_id', 'in', subject.messageIds),
            eb('list', '=', subject.list),
            eb('category', 'in', subject.categories),
          ]),
        ),
      ),
    );
  const rows = await events
    .selectAll()
    .orderBy('logged', isDescending ? 'desc' : 'asc')
    .limit(limit)
    .offset(offset)
    .execute();
  const { total } = await events
    .select((eb) => eb.fn.countAll<number>().as('total'))
    .executeTakeFirstOrThrow();
  return { rows, total };
}

/** Takes the oldest events from before a time in milliseconds out of the log, and returns how many. */
export async function expirePatchworkEvents(db: Database, before: number, limit: number): Promise<number> {
  const rows = await db
    .selectFrom('patchwork_events')
    .select('id')
    .where('is_expired', '=', 0)
    .where('logged', '<', before * MICROSECONDS_PER_MS)
    .orderBy('logged')
    .limit(limit)
    .execute();
  const ids = rows.map(({ id }) => id);
  if (ids.length === 0) return 0;
  await db
    .deleteFrom('patchwork_events')
    .where('id', 'in', ids)
    .where('category', 'not in', ARRIVAL_CATEGORIES)
    .execute();
  await db.updateTable('patchwork_events').set({ is_expired: 1 }).where('id', 'in', ids).execute();
  return ids.length;
}

/** The events of a mail's series pass to `heir`, as the series' id does. */
export async function passOnSeriesEvents(db: Database, message_id: string, list: string, heir: string) {
  await db
    .updateTable('patchwork_events')
    .set({ message_id: heir })
    .where((eb) => eb.and({ message_id, list }))
    .where('category', 'in', ['series-created', 'series-completed'])
    .execute();
}
