import { inChunks, insertRows } from '../chunks.ts';
import { IS_COUNTED } from '../read/credits.ts';
import { precompiledIn } from '../precompiled.ts';
import type { Database, SeriesStatusRow } from '../schema.ts';

const selectStatuses = precompiledIn((db, chunk: number[]) =>
  db.selectFrom('series_status').selectAll().where('series', 'in', chunk),
);

export async function loadSeriesStatuses(
  db: Database,
  ids: Iterable<number>,
): Promise<Map<number, SeriesStatusRow>> {
  const rows = await selectStatuses(db, ids);
  return new Map(rows.map((row) => [row.series, row]));
}

export async function replaceSeriesStatuses(
  db: Database,
  ids: number[],
  rows: SeriesStatusRow[],
): Promise<void> {
  await inChunks(ids, (chunk) => db.deleteFrom('series_status').where('series', 'in', chunk));
  await insertRows(db, 'series_status', rows);
}

/** Loads the mails that discuss these patches and covers. */
export const loadRepliesAbout = precompiledIn((db, ids: number[]) =>
  db
    .selectFrom('messages')
    .select(['id', 'about', 'message_id as source', 'date', 'sender', 'intent'])
    .where('about', 'in', ids),
);

/** Loads who is named in each patch or reviewed it in a reply, with the mail that says so. */
export function loadCreditsWithSources(db: Database, ids: number[], roles: string[]) {
  return inChunks(ids, (chunk) => {
    const columns = ['message', 'role', 'name', 'email', 'message_id as source', 'date'] as const;
    const inPatch = db.selectFrom('credits').innerJoin('messages', 'messages.id', 'credits.message');
    const inReply = db.selectFrom('reviews').innerJoin('messages', 'messages.id', 'reviews.source');
    return inPatch
      .select(columns)
      .where('message', 'in', chunk)
      .where('role', 'in', roles)
      .unionAll(
        inReply.select(columns).where('message', 'in', chunk).where('role', 'in', roles).where(IS_COUNTED),
      );
  });
}
