import { inChunks, insertRows } from '../chunks.ts';
import type { Database, Schema } from '../schema.ts';
import type { VolumeKey } from './schema.ts';

export type VolumeRow = Schema['pipermail_volumes'];

export function loadVolumes(db: Database, name: string): Promise<VolumeRow[]> {
  return db.selectFrom('pipermail_volumes').selectAll().where('name', '=', name).execute();
}

/** The hosts that have an archive of this name, each with the list that it became. */
export function loadHosts(db: Database, name: string) {
  return db
    .selectFrom('pipermail_volumes')
    .select(['host', 'list'])
    .distinct()
    .where('name', '=', name)
    .execute();
}

/** Numbers that are not among the new ones stay, since a page may lose a mail that is still cited. */
export async function saveVolume(db: Database, row: VolumeRow, numbers: [number, string][]): Promise<void> {
  const key: VolumeKey = { name: row.name, volume: row.volume, host: row.host };
  await db
    .deleteFrom('pipermail_volumes')
    .where((eb) => eb.and(key))
    .execute();
  await insertRows(db, 'pipermail_volumes', [row]);
  const stored = await db
    .selectFrom('pipermail_numbers')
    .select(['number', 'message_id'])
    .where((eb) => eb.and(key))
    .execute();
  const known = new Map(stored.map(({ number, message_id }) => [number, message_id]));
  const changed = numbers.filter(([number, messageId]) => known.get(number) !== messageId);
  await inChunks(
    changed.map(([number]) => number),
    (chunk) =>
      db
        .deleteFrom('pipermail_numbers')
        .where((eb) => eb.and(key))
        .where('number', 'in', chunk),
  );
  await insertRows(
    db,
    'pipermail_numbers',
    changed.map(([number, message_id]) => ({ ...key, number, message_id })),
  );
}

export function findNumbered(db: Database, key: Omit<VolumeKey, 'host'> & { number: number }) {
  return db
    .selectFrom('pipermail_numbers')
    .select(['host', 'message_id'])
    .where((eb) => eb.and(key))
    .execute();
}

/** Each volume, with how many of its numbers lead to a mail. */
export function summariseVolumes(db: Database) {
  return db
    .selectFrom('pipermail_volumes as v')
    .select(['list', 'host', 'name', 'volume', 'listed', 'error'])
    .select((eb) =>
      eb
        .selectFrom('pipermail_numbers as n')
        .innerJoin('messages', 'messages.message_id', 'n.message_id')
        .select((inner) => inner.fn.countAll<number>().as('count'))
        .whereRef('n.name', '=', 'v.name')
        .whereRef('n.volume', '=', 'v.volume')
        .whereRef('n.host', '=', 'v.host')
        .as('linked'),
    )
    .orderBy('list')
    .orderBy('host')
    .orderBy('name')
    .orderBy('volume')
    .execute();
}

/** The copies that came to a list from a volume's file whose name ends so, also those that are off the list for now. */
export function listFromVolumes(db: Database, list: string, ending: string) {
  const from = (table: 'receipts' | 'withdrawals') =>
    db
      .selectFrom(table)
      .select(['raw', 'origin'])
      .where('list', '=', list)
      .where('origin', 'like', `%${ending}.txt%, mail %`);
  return from('receipts').unionAll(from('withdrawals')).execute();
}
