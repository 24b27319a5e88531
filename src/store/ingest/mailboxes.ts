import { group } from 'd3-array';
import { insertMissingRows } from '../chunks.ts';
import type { MailboxRow } from '../durable-schema.ts';
import type { Database } from '../schema.ts';

export function loadMailbox(db: Database, name: string): Promise<MailboxRow | undefined> {
  return db.selectFrom('mailboxes').selectAll().where('name', '=', name).executeTakeFirst();
}

export async function saveMailbox(db: Database, name: string, change: Partial<MailboxRow>): Promise<void> {
  await insertMissingRows(db, 'mailboxes', [
    {
      name,
      uid_validity: null,
      uid: 0,
      quiet_until: 0,
      synced_at: null,
      error: null,
      is_followed: 1,
      cannot_store: 0,
      unsent: '[]',
    },
  ]);
  await db.updateTable('mailboxes').set(change).where('name', '=', name).execute();
}

/** Starts a mailbox again from its first mail. What was skipped will be counted again. */
export async function rewindMailbox(db: Database, name: string, change: Partial<MailboxRow>): Promise<void> {
  await saveMailbox(db, name, { ...change, uid: 0, unsent: '[]' });
  await db.deleteFrom('skipped').where('mailbox', '=', name).execute();
  await db.deleteFrom('skipped_mails').where('source', '=', name).execute();
}

/** Marks these mailboxes as followed, and all others as no longer followed. */
export async function setFollowedMailboxes(db: Database, names: string[]): Promise<void> {
  await db.updateTable('mailboxes').set({ is_followed: 0 }).execute();
  if (names.length > 0)
    await db.updateTable('mailboxes').set({ is_followed: 1 }).where('name', 'in', names).execute();
}

/** Adds one to a mailbox's count of skipped mail for each reason given. */
export async function addSkippedCounts(db: Database, mailbox: string, reasons: string[]): Promise<void> {
  for (const [reason, { length }] of group(reasons, (each) => each)) {
    await db
      .insertInto('skipped')
      .values({ mailbox, reason, count: length })
      .onConflict((conflict) =>
        conflict
          .columns(['mailbox', 'reason'])
          .doUpdateSet((eb) => ({ count: eb('skipped.count', '+', length) })),
      )
      .execute();
  }
}

export async function listMailboxes(db: Database) {
  const skipped = group(
    await db.selectFrom('skipped').selectAll().orderBy('reason').execute(),
    ({ mailbox }) => mailbox,
  );
  const mailboxes = await db.selectFrom('mailboxes').selectAll().orderBy('name').execute();
  return mailboxes.map((mailbox) => ({
    ...mailbox,
    skipped: Object.fromEntries(
      (skipped.get(mailbox.name) ?? []).map(({ reason, count }) => [reason, count]),
    ),
  }));
}
