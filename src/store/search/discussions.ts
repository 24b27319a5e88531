import { sql } from 'kysely';
import { inChunks } from '../chunks.ts';
import type { DiscussionSummary } from '../index/discussions.ts';
import { precompiledIn } from '../precompiled.ts';
import type { Database } from '../schema.ts';

/** A thread that is joined to no other, or is not yet settled, is a discussion by itself. */
const DISCUSSION = sql<number>`coalesce(discussion, messages.thread)`;

const joiningThreads = (db: Database) =>
  db.selectFrom('messages').leftJoin('joined_threads', 'joined_threads.thread', 'messages.thread');

const selectPlaces = precompiledIn((db, ids: number[]) =>
  joiningThreads(db)
    .select(sql<string | null>`string_agg(id || ',' || date || ',' || ${DISCUSSION}, ',')`.as('numbers'))
    .where('id', 'in', ids),
);

/** The date and discussion of each mail. They come as one text, since a row takes longer to pass on than to find. */
export async function placeMails(db: Database, ids: number[]) {
  const places = new Map<number, { date: number; discussion: number }>();
  for (const row of await selectPlaces(db, ids)) {
    const numbers = JSON.parse(`[${row.numbers ?? ''}]`) as number[];
    for (let at = 0; at < numbers.length; at += 3)
      places.set(numbers[at]!, { date: numbers[at + 1]!, discussion: numbers[at + 2]! });
  }
  return places;
}

/** The mails of these discussions. */
export async function loadMembers(db: Database, discussions: number[]) {
  const joined = await inChunks(discussions, (chunk) =>
    db.selectFrom('joined_threads').select('thread').where('discussion', 'in', chunk),
  );
  return inChunks([...discussions, ...joined.map(({ thread }) => thread)], (chunk) =>
    joiningThreads(db)
      .select(['id', 'date', DISCUSSION.as('discussion')])
      .where('messages.thread', 'in', chunk),
  );
}

const selectSummaries = precompiledIn((db, ids: number[]) =>
  db.selectFrom('discussions').select(['id', 'summary']).where('id', 'in', ids),
);

export async function loadSummaries(db: Database, ids: number[]): Promise<Map<number, DiscussionSummary>> {
  const rows = await selectSummaries(db, ids);
  return new Map(rows.map(({ id, summary }) => [id, JSON.parse(summary) as DiscussionSummary]));
}
