import { inChunks, insertRows } from '../chunks.ts';
import type { Database, Schema } from '../schema.ts';

/** The threads of mails that refer to any of these absent Message-IDs. */
export async function threadsAwaiting(db: Database, messageIds: Iterable<string>): Promise<number[]> {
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

export async function updateAwaited(
  db: Database,
  arrived: string[],
  absent: Schema['awaited'][],
): Promise<void> {
  await inChunks(arrived, (chunk) => db.deleteFrom('awaited').where('message_id', 'in', chunk));
  await insertRows(db, 'awaited', absent);
}

export interface SeriesTimeSpan {
  sender: string;
  total: number;
  from: number;
  to: number;
}

/** The threads in which a sender posted part of a series of some length, within a span of time. */
export async function threadsInTimeSpans(db: Database, sendings: SeriesTimeSpan[]): Promise<number[]> {
  const rows = await inChunks(
    sendings,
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
    50,
  );
  return rows.map(({ thread }) => thread);
}
