import type { Selectable } from 'kysely';
import type { Database } from '../schema.ts';
import type { ContributorTables } from './schema.ts';

export type LinkRow = Selectable<ContributorTables['mailed_links']>;

const all = (db: Database) => db.selectFrom('mailed_links');

export function findLink(
  db: Database,
  by: { id: number } | { sha256: string },
): Promise<LinkRow | undefined> {
  return all(db)
    .selectAll()
    .where((eb) => eb.and(by))
    .executeTakeFirst();
}

export function loadLinksTo(db: Database, address: string): Promise<LinkRow[]> {
  return all(db).selectAll().where('address', '=', address).where('sent', 'is not', null).execute();
}

export async function updateLink(db: Database, id: number, change: Partial<LinkRow>): Promise<void> {
  await db.updateTable('mailed_links').set(change).where('id', '=', id).execute();
}

export async function setStopped(db: Database, address: string, stopped: number | null): Promise<void> {
  await db.updateTable('mailed_links').set({ stopped }).where('address', '=', address).execute();
}

export async function listDueLinks(db: Database, now: number, limit: number): Promise<number[]> {
  const rows = await all(db)
    .select('id')
    .where('due', '<=', now)
    .orderBy('due')
    .orderBy('id')
    .limit(limit)
    .execute();
  return rows.map(({ id }) => id);
}

/** Counts the links that were asked for since a time: all, those of one client, and those sent for one purpose. */
export function countLinks(
  db: Database,
  since: number,
  { client, purpose }: Pick<LinkRow, 'client' | 'purpose'>,
) {
  return all(db)
    .select(({ fn }) => [
      fn.countAll<number>().as('asked'),
      fn
        .countAll<number>()
        .filterWhere('client', '=', client ?? '')
        .as('byClient'),
      fn.count<number>('sent').filterWhere('purpose', '=', purpose).as('sent'),
    ])
    .where('created', '>', since)
    .executeTakeFirstOrThrow();
}

export async function deleteOldLinks(db: Database, before: { unsent: number; sent: number }): Promise<void> {
  await db
    .deleteFrom('mailed_links')
    .where('created', '<', before.unsent)
    .where('due', 'is', null)
    .where((eb) => eb.or([eb('sent', 'is', null), eb(eb.fn.coalesce('stopped', 'sent'), '<', before.sent)]))
    .execute();
}
