import { sql } from 'kysely';
import { precompiledIn } from '../precompiled.ts';

/** The names of a mail's lists, in no order. No name has a space. */
export const LISTS = sql<
  string | null
>`(select string_agg(list, ' ') from message_lists where message = messages.id)`;
export const splitLists = (lists: string | null | undefined) => lists?.split(' ').sort() ?? [];

export const HAS_CHECKS = sql<
  1 | null
>`(select 1 from checks where message_id = messages.message_id limit 1)`;

/** Loads what a mail has at most one of. It also tells which other tables have more, since most have nothing. */
export const loadStatusRows = precompiledIn((db, ids: number[]) =>
  db
    .selectFrom('messages')
    .leftJoin('messages as root', 'root.id', 'messages.thread')
    .leftJoin('messages as key', 'key.id', 'messages.series')
    .leftJoin('series', 'series.id', 'messages.series')
    .leftJoin('delegates', 'delegates.message_id', 'messages.message_id')
    .select([
      'messages.id',
      'root.message_id as thread',
      'key.message_id as key',
      'series.id as series',
      'series.complete',
      'series.version',
      'series.total',
      'delegate',
      'delegates.reason',
      'delegates.source',
      LISTS.as('lists'),
      sql<number>`(select count(distinct content_hash) from copies where message = messages.id)`.as(
        'contents',
      ),
      HAS_CHECKS.as('hasChecks'),
      sql<1 | null>`(select 1 from reviews where message = messages.id limit 1)`.as('hasReviews'),
      sql<1 | null>`(select 1 from revisions where later = messages.series limit 1)`.as('revises'),
      sql<1 | null>`(select 1 from matches limit 1)`.as('archiveHasMatches'),
    ])
    .where('messages.id', 'in', ids),
);
