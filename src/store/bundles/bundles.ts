import type { Insertable, Selectable } from 'kysely';
import { inChunks, insertRows } from '../chunks.ts';
import { deleteWithOwned } from '../delete.ts';
import type { Store } from '../dialect/dialect.ts';
import { isOnList } from '../read/on-list.ts';
import type { Database, Schema } from '../schema.ts';

export type BundleRow = Selectable<Schema['bundles']>;

/** A row may bring its own id, which is then never given out again. */
export async function insertBundle(
  db: Database,
  store: Store,
  bundle: Insertable<Schema['bundles']>,
): Promise<BundleRow> {
  const last = await store.lastSerial(db, 'bundles');
  const row = await db.insertInto('bundles').values(bundle).returningAll().executeTakeFirstOrThrow();
  if (bundle.id !== undefined) await store.continueSerial(db, 'bundles', Math.max(last, row.id));
  return row;
}

export function loadBundle(
  db: Database,
  key: { id: number } | { owner: string; name: string },
): Promise<BundleRow | undefined> {
  return db
    .selectFrom('bundles')
    .selectAll()
    .where((eb) => eb.and(key))
    .executeTakeFirst();
}

/** The public bundles, and those of `owner`, oldest first. */
export function loadBundlesFor(db: Database, owner: string | undefined): Promise<BundleRow[]> {
  return db
    .selectFrom('bundles')
    .selectAll()
    .where((eb) =>
      eb.or([eb('is_public', '=', 1), ...(owner === undefined ? [] : [eb('owner', '=', owner)])]),
    )
    .orderBy('id')
    .execute();
}

export async function updateBundleRow(db: Database, { id, ...change }: BundleRow): Promise<void> {
  await db.updateTable('bundles').set(change).where('id', '=', id).execute();
}

/** Sets the patches that can be seen. One that is withdrawn keeps its place, after the patch that it followed. */
export async function replaceBundlePatches(
  db: Database,
  bundle: number,
  messageIds: string[],
): Promise<void> {
  const seen = new Set((await loadBundlePatches(db, [bundle])).map(({ message_id }) => message_id));
  const former = await db.deleteFrom('bundle_patches').where('bundle', '=', bundle).returningAll().execute();
  const followers = new Map(['', ...messageIds].map((id): [string, string[]] => [id, []]));
  let last = '';
  for (const { message_id } of former.sort((a, b) => a.position - b.position)) {
    if (followers.has(message_id)) last = message_id;
    else if (!seen.has(message_id)) followers.get(last)?.push(message_id);
  }
  const all = [...followers].flat(2).slice(1);
  await insertRows(
    db,
    'bundle_patches',
    all.map((message_id, position) => ({ bundle, position, message_id })),
  );
}

export async function deleteBundleRow(db: Database, id: number): Promise<void> {
  await deleteWithOwned(db, 'bundle', [id]);
}

/** The mails of these bundles, in the order of each. */
export function loadBundlePatches(db: Database, bundles: number[]) {
  return inChunks(bundles, (chunk) =>
    db
      .selectFrom('bundle_patches')
      .innerJoin('messages', 'messages.message_id', 'bundle_patches.message_id')
      .innerJoin('bundles', 'bundles.id', 'bundle')
      .where(isOnList('bundle_patches.message_id', 'bundles.list'))
      .selectAll('messages')
      .select('bundle')
      .where('bundle', 'in', chunk)
      .orderBy('bundle_patches.position'),
  );
}

export async function countBundlePatches(db: Database, bundles: number[]): Promise<Map<number, number>> {
  const rows = await inChunks(bundles, (chunk) =>
    db
      .selectFrom('bundle_patches')
      .innerJoin('bundles', 'bundles.id', 'bundle')
      .where(isOnList('bundle_patches.message_id', 'bundles.list'))
      .select(({ fn }) => ['bundle', fn.countAll<number>().as('count')])
      .where('bundle', 'in', chunk)
      .groupBy('bundle'),
  );
  return new Map(rows.map(({ bundle, count }) => [bundle, count]));
}
