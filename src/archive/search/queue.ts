import type { Party } from '../../assemble/turn.ts';
import type { Hint } from '../../query/hints.ts';
import { judgingSeries } from '../../query/series-terms.ts';
import type { Store } from '../../store/dialect/dialect.ts';
import { countQueue, listQueue } from '../../store/search/queue.ts';
import { readManySeries, type SeriesRecord } from '../read/series-record.ts';
import { findHints } from './hints.ts';
import { parseListQuery } from './search.ts';
import { decodeQueueCursor, encodeQueueCursor } from './queue-cursor.ts';

export interface QueueOptions {
  /** A search query, which judges each series as a whole. */
  q: string;
  list?: string;
  limit: number;
  /** The `next` of the page before. */
  after?: string;
}

export interface QueuePage {
  items: SeriesRecord[];
  total: number;
  /** How many of the total wait on each party. */
  counts: Record<Party, number>;
  next: string | null;
  hints: Hint[];
}

/** The open series, the one that has waited longest first. */
export async function readQueue(store: Store, { q, list, limit, after }: QueueOptions): Promise<QueuePage> {
  const query = judgingSeries(parseListQuery(q, list));
  const found = await listQueue(store, query, limit + 1, after ? decodeQueueCursor(after) : undefined);
  const counts = { review: 0, author: 0, maintainer: 0 };
  for (const { waiting_on, count } of await countQueue(store, query))
    if (waiting_on) counts[waiting_on] = count;
  const last = found.length > limit ? found[limit - 1] : undefined;
  return {
    items: await readManySeries(
      store.read,
      found.slice(0, limit).map(({ key }) => key),
    ),
    total: counts.review + counts.author + counts.maintainer,
    counts,
    next: last ? encodeQueueCursor(last) : null,
    hints: await findHints(store.read, q),
  };
}
