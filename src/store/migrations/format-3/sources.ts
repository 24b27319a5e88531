import { group } from 'd3-array';
import { sql } from 'kysely';
import { sqlStep, type MigrationStep } from '../step.ts';

/** The table of follows is kept, so that its ids stay and none is given out again. */
const addMailboxes = sqlStep(({ int, text }) => [
  sql`alter table follows rename to sources`,
  sql`alter table sources rename column history_end to history_ended_at`,
  sql`alter table sources rename column skipped to unreadable`,
  sql`alter table sources add column is_followed ${int} not null default 1`,
  sql`alter table sources add column generation ${int}`,
  sql`alter table sources add column history_end ${int}`,
  sql`alter table sources add column unfetched ${text} not null default '[]'`,
  sql`alter table sources add column skipped ${text} not null default '{}'`,
  sql`alter table sources add column cannot_store ${int} not null default 0`,
  sql`update sources set generation = 1, history_end = case when synced_at is not null then 0 end,
    skipped = '{"unreadable":' || cast(unreadable as text) || '}'`,
  sql`alter table sources drop column unreadable`,
  sql`insert into sources
      (kind, list, url, is_followed, generation, position, history_end, unfetched, synced_at, error, cannot_store)
    select 'imap', '', name, is_followed, uid_validity, uid, quiet_until, unsent, synced_at, error, cannot_store
    from mailboxes order by name`,
  sql`drop table mailboxes`,
]);

export const mergeSources: MigrationStep = async (db, store) => {
  await addMailboxes(db, store);
  const { rows } = await sql<{
    mailbox: string;
    reason: string;
    count: number;
  }>`select * from skipped`.execute(db);
  for (const [name, counts] of group(rows, ({ mailbox }) => mailbox)) {
    const skipped = JSON.stringify(Object.fromEntries(counts.map(({ reason, count }) => [reason, count])));
    await sql`update sources set skipped = ${skipped} where kind = 'imap' and url = ${name}`.execute(db);
  }
  await sql`drop table skipped`.execute(db);
};
