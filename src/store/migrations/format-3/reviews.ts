import { sql } from 'kysely';
import { insertMissingRows } from '../../chunks.ts';
import type { Database } from '../../schema.ts';
import { sqlStep, type MigrationStep } from '../step.ts';

const FACTS_PER_PAGE = 2000;

const addTables = sqlStep(({ int, text, serialKey, keyOnlyTable }) => [
  sql`alter table reviews add column claimant ${text}`,
  sql`alter table reviews add column claimed ${text}`,
  sql`alter table reviews add column arrived ${int}`,
  sql`create index reviews_by_claim on reviews (claimant, claimed, arrived) where claimant is not null`,
  sql`create index reviews_by_source on reviews (source)`,
  sql`create table ties (claimant ${text} not null, claimed ${text} not null, confirmation ${text} not null,
    primary key (claimant, claimed)) ${keyOnlyTable}`,
  sql`create table confirmations (id ${serialKey}, message_id ${text} not null, source ${text} not null,
    claimant ${text} not null, claimed ${text} not null, verdict ${text} not null, note ${text},
    actor ${text} not null, created ${int} not null, action ${int}, undone_by ${int})`,
  sql`create index confirmations_by_message on confirmations (message_id)`,
  sql`create index confirmations_by_source on confirmations (source)`,
  sql`create index confirmations_by_claimant on confirmations (claimant)`,
  sql`create index confirmations_by_action on confirmations (action)`,

  sql`alter table raw_mails add column is_live ${int} not null default 0`,
  // Only the arrival of a review is ever asked for, and an update rewrites the whole mail.
  sql`update raw_mails set is_live = 1 where id in (
    select raw from pending where notify = 1 union select raw from set_aside where notify = 1
    union select messages.id from messages join facts on facts.id = messages.id
    where facts.json like '%"reviews":%' and message_id in (
      select message_id from patchwork_news
      union select message_id from events where type = 'message.received'))`,

  // The next sync reads the commits again, for their review trailers.
  sql`update commits set is_outdated = 1 where fingerprint is not null and is_merge = 0`,
  sql`update repositories set tip = null, tried_at = 0`,
]);

interface StoredFacts {
  from: { name: string | null; email: string | null };
  relay?: string;
  reviews?: { email: string | null }[];
}

function mayMakeClaim({ from, relay, reviews = [] }: StoredFacts): boolean {
  return reviews.some(({ email }) => relay || !email || email.toLowerCase() !== from.email?.toLowerCase());
}

/** Marks those mails of each page that the test picks, so that their threads are assembled again. */
async function markMails<Row extends { id: number; json: string }>(
  db: Database,
  pageAfter: (id: number) => Promise<Row[]>,
  isAffected: (facts: StoredFacts, row: Row) => boolean,
): Promise<void> {
  for (let page = await pageAfter(0); page.length > 0; page = await pageAfter(page.at(-1)?.id ?? 0)) {
    const affected = page.filter((row) => isAffected(JSON.parse(row.json) as StoredFacts, row));
    await insertMissingRows(
      db,
      'unassembled',
      affected.map(({ id }) => ({ message: id })),
    );
  }
}

/** Until its thread is assembled again, a review that matches only by name has no tie, and so does not count. */
function markRepliesWithClaims(db: Database): Promise<void> {
  const replies = db.selectFrom('facts').select(['id', 'json']).where('json', 'like', '%"reviews":%');
  const pageAfter = (id: number) =>
    replies.where('id', '>', id).orderBy('id').limit(FACTS_PER_PAGE).execute();
  return markMails(db, pageAfter, mayMakeClaim);
}

const wordsOf = (name: string | null) =>
  name
    ?.toLowerCase()
    .match(/[\p{L}\p{N}]+/gu)
    ?.sort()
    .join();

/** A reply from another address used to move the turn for the author if it had their name. */
function markRepliesInAuthorsName(db: Database): Promise<void> {
  const replies = db
    .selectFrom('messages as reply')
    .innerJoin('messages as patch', 'patch.id', 'reply.about')
    .innerJoin('series_status', 'series_status.series', 'patch.series')
    .innerJoin('facts', 'facts.id', 'reply.id')
    .select(['reply.id', 'json', 'patch.sender'])
    .select(
      sql<
        string | null
      >`(select string_agg(name, ${'\n'}) from credits join messages on messages.id = credits.message
        where messages.series = patch.series and role = 'Author')`.as('authors'),
    )
    .where('waiting_on', 'is not', null);
  return markMails(
    db,
    (id) => replies.where('reply.id', '>', id).orderBy('reply.id').limit(FACTS_PER_PAGE).execute(),
    ({ from, relay }, { sender, authors }) =>
      !!relay ||
      (from.email?.toLowerCase() !== sender &&
        !!authors?.split('\n').some((name) => wordsOf(name) === wordsOf(from.name))),
  );
}

export const addTies: MigrationStep = async (db, store) => {
  await addTables(db, store);
  await markRepliesWithClaims(db);
  await markRepliesInAuthorsName(db);
};
