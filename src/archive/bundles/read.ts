// A bundle is a named, ordered set of one list's patches. It belongs to a user, who may let others see it.
import { createHash } from 'node:crypto';
import { group } from 'd3-array';
import {
  countBundlePatches,
  loadBundle,
  loadBundlePatches,
  loadBundlesFor,
  type BundleRow,
} from '../../store/bundles/bundles.ts';
import type { Database, MessageRow } from '../../store/schema.ts';
import { NotFound } from '../errors.ts';
import { toIso } from '../phrases/time.ts';

export { loadBundlePatches, type BundleRow };

export type BundleKey = { id: number } | { owner: string; name: string };

export interface BundleRecord {
  id: number;
  list: string;
  name: string;
  owner: string;
  public: boolean;
  created: string;
  /** The Message-IDs of its patches, in order. */
  patches: string[];
}

/** `reader` is the name of the user who asks. Another user's private bundle is as absent as one that never was. */
export async function findBundle(
  db: Database,
  key: BundleKey,
  reader: string | undefined,
): Promise<BundleRow | undefined> {
  const row = Object.values(key).join().includes('\0') ? undefined : await loadBundle(db, key);
  return row && (row.is_public || row.owner === reader) ? row : undefined;
}

export async function requireBundle(
  db: Database,
  key: BundleKey,
  reader: string | undefined,
): Promise<BundleRow> {
  const row = await findBundle(db, key, reader);
  if (row) return row;
  const which = 'id' in key ? key.id : `"${key.name}" of ${key.owner}`;
  throw new NotFound(`there is no bundle ${which}, or it is private`);
}

/** The bundles that a reader may see, oldest first. */
export async function findBundles(
  db: Database,
  { reader, list, owner }: { reader: string | undefined; list?: string; owner?: string },
): Promise<BundleRow[]> {
  return (await loadBundlesFor(db, reader)).filter(
    (row) => row.list === (list ?? row.list) && row.owner === (owner ?? row.owner),
  );
}

/** Returns a function that gives the patches of any of these bundles, in order. */
export async function loadPatchesOf(db: Database, bundles: BundleRow[]) {
  const rows = await loadBundlePatches(
    db,
    bundles.map(({ id }) => id),
  );
  const byBundle = group(rows, ({ bundle }) => bundle);
  return ({ id }: BundleRow): MessageRow[] => byBundle.get(id) ?? [];
}

export function toBundleRecord(row: BundleRow, patches: MessageRow[]): BundleRecord {
  const { id, list, name, owner } = row;
  const messageIds = patches.map(({ message_id }) => message_id);
  return {
    id,
    list,
    name,
    owner,
    public: row.is_public === 1,
    created: toIso(row.created),
    patches: messageIds,
  };
}

export async function describeBundles(db: Database, bundles: BundleRow[]): Promise<BundleRecord[]> {
  const patchesOf = await loadPatchesOf(db, bundles);
  return bundles.map((row) => toBundleRecord(row, patchesOf(row)));
}

export async function describeBundle(db: Database, row: BundleRow): Promise<BundleRecord> {
  return toBundleRecord(row, await loadBundlePatches(db, [row.id]));
}

export type BundleSummary = Omit<BundleRecord, 'patches'> & { patchCount: number };

/** Counts the patches of each bundle without loading them. */
export async function summariseBundles(db: Database, bundles: BundleRow[]): Promise<BundleSummary[]> {
  const counts = await countBundlePatches(
    db,
    bundles.map(({ id }) => id),
  );
  return bundles.map((row) => ({ ...toBundleRecord(row, []), patchCount: counts.get(row.id) ?? 0 }));
}

/** An admin may tidy public bundles, since their owner may have left. */
export function isInCharge(
  { name, isAdmin }: { name: string; isAdmin: boolean },
  { owner }: { owner: string },
): boolean {
  return owner === name || isAdmin;
}

/** Stands for which patches a bundle holds, in any order. */
export function hashPatches(patches: MessageRow[]): string {
  const messageIds = patches.map(({ message_id }) => message_id).sort();
  return createHash('sha256').update(JSON.stringify(messageIds)).digest('base64url');
}
