import { inChunks } from '../chunks.ts';
import { deleteWithOwned } from '../delete.ts';
import type { Database } from '../schema.ts';

export async function hasMailFrom(db: Database, addresses: string[]): Promise<boolean> {
  const rows = await inChunks(addresses, (chunk) =>
    db.selectFrom('messages').select('id').where('sender', 'in', chunk).limit(1),
  );
  return rows.length > 0;
}

/** Deletes the sessions, links and watches of an address. */
export async function deleteContributor(db: Database, address: string): Promise<void> {
  await db.deleteFrom('sessions').where('address', '=', address).execute();
  await db
    .deleteFrom('mailed_links')
    .where((eb) => eb.or([eb('address', '=', address), eb.and({ purpose: 'tie', subject: address })]))
    .execute();
  const watches = await db.selectFrom('webhooks').select('id').where('owner', '=', address).execute();
  await deleteWithOwned(
    db,
    'webhook',
    watches.map(({ id }) => id),
  );
}

/** Puts another name on all that was done under one. */
export async function renameActor(db: Database, name: string, actor: string): Promise<void> {
  const actions = db.selectFrom('actions').select('id').where('actor', '=', name);
  for (const table of ['decisions', 'corrections', 'delegations', 'retests'] as const)
    await db.updateTable(table).set({ actor }).where('action', 'in', actions).execute();
  await db.updateTable('actions').set({ actor }).where('actor', '=', name).execute();
}
