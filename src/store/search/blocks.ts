// The full-text index knows mail only by id, and results are ordered by date. Mail is mostly stored in runs of
// rising dates, so the dates of each block of ids tell which few blocks can hold a page.
import { max, min } from 'd3-array';
import { sql } from 'kysely';
import { partsOf, type Query } from '../../query/tree.ts';
import type { IdRange } from '../dialect/dialect.ts';
import { precompiled } from '../precompiled.ts';
import type { Database } from '../schema.ts';

/**
 * Searching one block takes about as long as reading the dates of all blocks of a million mails.
 * The index `messages_by_block` is made for this size.
 */
export const BLOCK_SIZE = 2048;

export interface Block {
  block: number;
  /** The dates of its oldest and its newest mail. */
  oldest: number;
  newest: number;
}

const SIZE = sql.lit(BLOCK_SIZE);
/** SQLite uses the index only if the block is compared as a bare number, which adding 0 makes it. */
const dateOfBlock = (end: 'min' | 'max') =>
  sql`(select ${sql.raw(end)}(date) from messages where id / ${SIZE} = block + 0)`;

const selectBlocks = precompiled((db, [first, last]: [number, number]) =>
  db
    .withRecursive(
      'blocks(block)',
      () => sql<{ block: number }>`(select cast(${first} as bigint)
        union all select block + 1 from blocks where block < ${last})`,
    )
    .selectFrom('blocks')
    .select([
      'block',
      dateOfBlock('min').$castTo<number | null>().as('oldest'),
      dateOfBlock('max').$castTo<number | null>().as('newest'),
    ]),
);

const selectIdsOfList = precompiled((db, [list]: [string]) => {
  const onList = db.selectFrom('message_lists').where('list', '=', list);
  return db.selectNoFrom([
    onList.select((eb) => eb.fn.min('message').as('id')).as('first'),
    onList.select((eb) => eb.fn.max('message').as('id')).as('last'),
  ]);
});

const blockOf = (id: number) => Math.floor(id / BLOCK_SIZE);

/** The first and the last of some neighbouring blocks. */
export interface Span {
  first: number;
  last: number;
}

export function spanOf(blocks: number[]): Span {
  return { first: min(blocks) ?? 0, last: max(blocks) ?? -1 };
}

/** The part of `ids` that lies in a span. */
export function idsOf({ first, last }: Span, ids: IdRange): IdRange {
  return {
    first: Math.max(ids.first, first * BLOCK_SIZE),
    last: Math.min(ids.last, (last + 1) * BLOCK_SIZE - 1),
  };
}

export function dateRangesOf(query: Query) {
  return partsOf(query, 'and').flatMap((part) =>
    part.type === 'range' && part.field === 'date' ? part : [],
  );
}

/** The ids between which all mail lies that is on the lists that a query demands. */
export async function findIdRange(db: Database, query: Query, newestId: number): Promise<IdRange> {
  const ids = { first: 0, last: newestId };
  for (const part of partsOf(query, 'and')) {
    if (part.type !== 'exact' || part.field !== 'list') continue;
    const [list] = await selectIdsOfList(db, [part.value]);
    ids.first = Math.max(ids.first, list?.first ?? 0);
    ids.last = Math.min(ids.last, list?.last ?? 0);
  }
  return ids;
}

/** The blocks that have mail within these ids and within the dates that a query demands, in the order of ids. */
export async function loadBlocks(db: Database, query: Query, { first, last }: IdRange): Promise<Block[]> {
  const ranges = dateRangesOf(query);
  const from = Math.max(...ranges.map((range) => range.from ?? -Infinity));
  const to = Math.min(...ranges.map((range) => range.to ?? Infinity));
  const blocks = await selectBlocks(db, [blockOf(first), blockOf(last)]);
  return blocks.filter(
    (block): block is Block =>
      block.oldest !== null && block.newest !== null && block.newest >= from && block.oldest < to,
  );
}

/** As `findIdRange`, but also within the dates that the query demands. */
export async function findDatedRange(db: Database, query: Query, newestId: number): Promise<IdRange> {
  const ids = await findIdRange(db, query, newestId);
  if (dateRangesOf(query).length === 0) return ids;
  return idsOf(spanOf((await loadBlocks(db, query, ids)).map(({ block }) => block)), ids);
}
