import { sql } from 'kysely';
import { sqlStep, type MigrationStep } from '../step.ts';

const createTables = sqlStep(({ int, text }) => [
  sql`alter table facts add column excerpt ${text}`,
  sql`create table discussions (id ${int} primary key, summary ${text} not null)`,
  sql`create table joined_threads (thread ${int} primary key, discussion ${int} not null)`,
  sql`create index joined_threads_by_discussion on joined_threads (discussion)`,
]);

/** They are filled as the mail is read again. */
export const addDiscussions: MigrationStep = async (db, store) => {
  await createTables(db, store);
  await store.fullText.createRanked(db);
};
