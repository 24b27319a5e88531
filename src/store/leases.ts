import type { Database, Schema } from './schema.ts';

type LeaseRow = Schema['leases'];

export function loadLeases(db: Database, now: number): Promise<LeaseRow[]> {
  return db.selectFrom('leases').selectAll().where('expires', '>', now).execute();
}

export async function saveLease(db: Database, lease: LeaseRow): Promise<void> {
  await db
    .insertInto('leases')
    .values(lease)
    .onConflict((conflict) => conflict.column('name').doUpdateSet(lease))
    .execute();
}

/** Moves the end of a lease if its holder still has it, and tells whether it has. */
export async function extendLease(db: Database, { expires, ...key }: LeaseRow): Promise<boolean> {
  const update = db.updateTable('leases').set({ expires });
  return !!(await update
    .where((eb) => eb.and(key))
    .returning('name')
    .executeTakeFirst());
}

export async function deleteLease(db: Database, name: string, holder: string): Promise<void> {
  await db.deleteFrom('leases').where('name', '=', name).where('holder', '=', holder).execute();
}
