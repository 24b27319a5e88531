import { sql } from 'kysely';
import type { Person } from '../../mail/person.ts';
import type { State } from '../../query/tree.ts';
import { inChunks, insertRows } from '../chunks.ts';
import type { Database } from '../schema.ts';

/** What a row of results shows of a discussion. It is stored as JSON, since a page could not read all of the mails. */
export interface DiscussionSummary {
  title: string | null;
  /** The Message-ID of the mail that gives the title. */
  head: string;
  mails: number;
  series: number;
  people: number;
  named: Person[];
  started: number | null;
  lastActivity: number | null;
  outcome: { messageId: string; version: number | null; state: State; commit: string | null } | null;
}

export function loadDiscussedMails(db: Database, threads: Iterable<number>) {
  return inChunks(threads, (chunk) =>
    db
      .selectFrom('messages')
      .leftJoin('series_status', 'series_status.series', 'messages.id')
      .select([
        'id',
        'message_id',
        'date',
        'kind',
        'sender',
        'intent',
        'thread',
        'messages.series',
        'is_notice',
      ])
      .select([
        'version',
        sql<State | null>`case when messages.series is null then messages.state else series_status.state end`.as(
          'outcome',
        ),
        sql<string | null>`case when state_reason = 'landed' then state_source end`.as('commit'),
      ])
      .where('thread', 'in', chunk),
  );
}

/** The threads that the mails of these series are in. A series can have several. */
export function loadThreadsOfSeries(db: Database, series: Iterable<number>) {
  return inChunks(series, (chunk) =>
    db
      .selectFrom('messages')
      .select(['series', 'thread'])
      .distinct()
      .where('series', 'in', chunk)
      .$narrowType<{ series: number }>(),
  );
}

/** Deletes the discussions that these threads are in, and returns their other threads. */
export async function dropDiscussions(db: Database, threads: number[]): Promise<number[]> {
  const joined = await inChunks(threads, (chunk) =>
    db.selectFrom('joined_threads').select('discussion').where('thread', 'in', chunk),
  );
  const ids = new Set([...threads, ...joined.map(({ discussion }) => discussion)]);
  await inChunks(ids, (chunk) => db.deleteFrom('discussions').where('id', 'in', chunk));
  const others = await inChunks(ids, (chunk) =>
    db.deleteFrom('joined_threads').where('discussion', 'in', chunk).returningAll(),
  );
  return others.flatMap(({ thread, discussion }) => [thread, discussion]);
}

export async function saveDiscussions(
  db: Database,
  discussions: { id: number; threads: number[]; summary: DiscussionSummary }[],
): Promise<void> {
  await insertRows(
    db,
    'discussions',
    discussions.map(({ id, summary }) => ({ id, summary: JSON.stringify(summary) })),
  );
  await insertRows(
    db,
    'joined_threads',
    discussions.flatMap(({ id, threads }) =>
      threads.flatMap((thread) => (thread === id ? [] : { thread, discussion: id })),
    ),
  );
}
