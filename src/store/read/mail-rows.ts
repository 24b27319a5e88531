// What a row of results shows of a mail.
import { sql } from 'kysely';
import { precompiledIn } from '../precompiled.ts';
import type { Database } from '../schema.ts';
import { HAS_CHECKS, LISTS } from './mail-status.ts';
import { IS_DAMAGED } from '../bases/respaced.ts';

const rowsBy = (column: 'id' | 'thread') =>
  precompiledIn((db, values: number[]) =>
    db
      .selectFrom('messages')
      .innerJoin('facts', 'facts.id', 'messages.id')
      .leftJoin('delegates', 'delegates.message_id', 'messages.message_id')
      .select([
        'messages.id',
        'messages.message_id',
        'state',
        IS_DAMAGED.as('damaged'),
        'has_diff',
        'json',
        'excerpt',
        'delegate',
        LISTS.as('lists'),
        HAS_CHECKS.as('hasChecks'),
      ])
      .where(`messages.${column}`, 'in', values),
  );

/** Loads the mails with these ids, or in these threads. */
export const loadRowsBy = { id: rowsBy('id'), thread: rowsBy('thread') };

/** As `loadRowsBy.id`, without what only a patch's badges need. */
export const loadPlainRows = precompiledIn((db, ids: number[]) =>
  db
    .selectFrom('messages')
    .innerJoin('facts', 'facts.id', 'messages.id')
    .select(['messages.id', 'message_id', 'json', 'excerpt', LISTS.as('lists')])
    .where('messages.id', 'in', ids),
);

const selectExcerpts = precompiledIn((db, ids: number[]) =>
  db.selectFrom('facts').select(['id', 'excerpt']).where('id', 'in', ids),
);

export async function loadExcerpts(db: Database, ids: number[]): Promise<Map<number, string | null>> {
  return new Map((await selectExcerpts(db, ids)).map(({ id, excerpt }) => [id, excerpt]));
}

/** Gives a function that loads the first `bytes` compressed bytes of each mail. */
export const compressedStartsOf = (bytes: number) =>
  precompiledIn((db, ids: number[]) =>
    db
      .selectFrom('raw_mails')
      .select(['id', sql<Buffer>`substr(compressed, 1, ${sql.lit(bytes)})`.as('start')])
      .where('id', 'in', ids),
  );
