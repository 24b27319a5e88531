// The queue as people see it: by whose turn it is, with the silent series and those that are said to be finished apart.
import { descending } from 'd3-array';
import { SAID_FINISHED } from '../../assemble/said-finished.ts';
import type { Party } from '../../assemble/turn.ts';
import { judgingSeries } from '../../query/series-terms.ts';
import { withKnownLists } from '../../query/tree.ts';
import type { Store } from '../../store/dialect/dialect.ts';
import { loadExtent } from '../../store/read/lists.ts';
import { findIdRange } from '../../store/search/blocks.ts';
import { countQueueParts, listQueuePart } from '../../store/search/queue.ts';
import { parseListQuery } from './search.ts';
import { decodeQueueCursor, encodeQueueCursor } from './queue-cursor.ts';
import { findStartOfSilence } from './silence.ts';
import { readTriageRows, type TriageRow } from './triage-rows.ts';

/** In the order in which they are shown. */
export const TURNS = ['maintainer', 'review', 'author'] as const;

export type QueuePart = Party | 'finished' | 'silent';

export interface QueueOverview {
  /** A series with no mail since this time is silent. */
  silentBefore: number;
  counts: Record<QueuePart, number>;
  /** How many of the silent series wait on each party. */
  silent: Record<Party, number>;
  /** Only the parts that were asked for have rows. The newest wait comes first, as it is the likeliest to be real. */
  rows: Record<QueuePart, TriageRow[]>;
}

interface Scope {
  /** A search query, which judges each series as a whole. */
  q: string;
  list?: string;
  /** Narrows the rows of the silent part. */
  turn?: Party;
  /** For each part. */
  limit: number;
}

const folding = (silentBefore: number) => ({ silentBefore, finishedReasons: SAID_FINISHED });

async function countParts(store: Store, { q, list }: Scope) {
  const { lists, lastId } = await loadExtent(store.read);
  const query = judgingSeries(withKnownLists(parseListQuery(q, list), lists));
  const onList = withKnownLists(parseListQuery('', list), lists);
  const ofList = await findIdRange(store.read, onList, lastId);
  const silentBefore = await findStartOfSilence(store, onList, ofList);
  const counts = { maintainer: 0, review: 0, author: 0, finished: 0, silent: 0 };
  const silent = { maintainer: 0, review: 0, author: 0 };
  for (const row of await countQueueParts(store, query, ofList, folding(silentBefore))) {
    counts[row.turn] = row.active;
    silent[row.turn] = row.silent;
    counts.finished += row.finished;
    counts.silent += row.silent;
  }
  return { query, silentBefore, counts, silent };
}

const noRows = (): QueueOverview['rows'] => ({
  maintainer: [],
  review: [],
  author: [],
  finished: [],
  silent: [],
});

export async function readQueueOverview(
  store: Store,
  { parts, ...scope }: Scope & { parts: readonly QueuePart[] },
): Promise<QueueOverview> {
  const { query, silentBefore, counts, silent } = await countParts(store, scope);
  const { turn, limit } = scope;
  const partOf = new Map<string, QueuePart>();
  const ids: number[] = [];
  for (const part of parts.filter((each) => counts[each] > 0))
    for (const { id, key } of await listQueuePart(store, query, {
      part,
      turn,
      ...folding(silentBefore),
      limit,
    })) {
      partOf.set(key, part);
      ids.push(id);
    }
  const rows = noRows();
  for (const row of await readTriageRows(store.read, ids)) rows[partOf.get(row.key) ?? 'silent'].push(row);
  return { silentBefore, counts, silent, rows };
}

/** The newest rows of all the parts together. */
export function newestRows({ rows }: QueueOverview, limit: number): TriageRow[] {
  return Object.values(rows)
    .flat()
    .sort((a, b) => descending(a.waiting?.since ?? '', b.waiting?.since ?? ''))
    .slice(0, limit);
}

export interface QueuePartPage extends QueueOverview {
  /** The cursors of the pages on either side. An empty one stands for the first page. */
  previous: string | null;
  next: string | null;
}

/** One page of one part. It starts at a cursor or, without one, at a page number. */
export async function readQueuePart(
  store: Store,
  { part, page = 1, cursor: typed, ...scope }: Scope & { part: QueuePart; page?: number; cursor?: string },
): Promise<QueuePartPage> {
  const { turn, limit } = scope;
  const cursor = typed ? decodeQueueCursor(typed) : undefined;
  const offset = cursor ? 0 : (page - 1) * limit;
  const { query, silentBefore, counts, silent } = await countParts(store, scope);
  const found = await listQueuePart(store, query, {
    part,
    turn,
    ...folding(silentBefore),
    limit: limit + 1,
    offset,
    cursor,
  });
  const hasMore = found.length > limit;
  // Going back ends on the first page, which is full however many series have left it.
  if (cursor?.isBackwards && !hasMore) return readQueuePart(store, { ...scope, part });

  const shown = cursor?.isBackwards ? found.slice(0, limit).reverse() : found.slice(0, limit);
  const [first, last] = [shown[0], shown.at(-1)];
  const previous = first ? encodeQueueCursor(first, true) : '';
  const rows = await readTriageRows(
    store.read,
    shown.map(({ id }) => id),
  );
  return {
    silentBefore,
    counts,
    silent,
    rows: { ...noRows(), [part]: rows },
    previous: cursor || offset > 0 ? previous : null,
    next: last && hasMore ? encodeQueueCursor(last) : null,
  };
}
