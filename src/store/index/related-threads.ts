import { inChunks, insertMissingRows } from '../chunks.ts';
import type { Database, Schema } from '../schema.ts';

/** The threads of mails that refer to any of these absent Message-IDs. */
export async function findThreadsAwaiting(db: Database, messageIds: Iterable<string>): Promise<number[]> {
  const rows = await inChunks(messageIds, (chunk) =>
    db
      .selectFrom('awaited')
      .innerJoin('messages', 'messages.id', 'awaited.referrer')
      .select('thread')
      .distinct()
      .where('awaited.message_id', 'in', chunk),
  );
  return rows.map(({ thread }) => thread);
}

export async function filterAwaited(db: Database, messageIds: string[]): Promise<Set<string>> {
  const rows = await inChunks(messageIds, (chunk) =>
    db.selectFrom('awaited').select('message_id').distinct().where('message_id', 'in', chunk),
  );
  return new Set(rows.map(({ message_id }) => message_id));
}

/** Stops waiting for the Message-IDs that arrived, and starts waiting for the absent ones. */
export async function updateAwaited(
  db: Database,
  arrived: string[],
  absent: Schema['awaited'][],
): Promise<void> {
  await inChunks(arrived, (chunk) => db.deleteFrom('awaited').where('message_id', 'in', chunk));
  await insertMissingRows(db, 'awaited', absent);
}

const SPANS_PER_STATEMENT = 50;

export interface SeriesTimeSpan {
  sender: string;
  total: number;
  from: number;
  to: number;
}

/** The threads in which a sender posted part of a series of some length, within a span of time. */
export async function findThreadsInTimeSpans(db: Database, spans: SeriesTimeSpan[]): Promise<number[]> {
  const rows = await inChunks(
    spans,
    (chunk) =>
      db
        .selectFrom('messages')
        .select('thread')
        .where((eb) =>
          eb.or(
            chunk.map(({ sender, total, from, to }) =>
              eb.and([eb('sender', '=', sender), eb('total', '=', total), eb.between('date', from, to)]),
            ),
          ),
        ),
    SPANS_PER_STATEMENT,
  );
  return rows.map(({ thread }) => thread);
}
