import type { BundleRecord } from '../../archive/bundles/read.ts';
import { inTransaction } from '../../archive/transaction.ts';
import {
  insertBundle,
  loadBundle,
  loadBundlePatches,
  replaceBundlePatches,
  updateBundleRow,
} from '../../store/bundles/bundles.ts';
import type { Store } from '../../store/dialect/dialect.ts';
import { OWN_IDS_AFTER } from '../../store/migrations/format-2/own-ids.ts';
import { bit } from '../../store/schema.ts';
import { giveUserId } from '../model/ids.ts';

/**
 * Takes a bundle over from Patchwork, or brings it up to date. Its owner needs no token, and its patches must be
 * in the archive. Another `id` comes back if that one is taken, or if the owner has a bundle of this name already.
 */
export function adoptBundle(
  store: Store,
  { id, list, owner, name, patches, ...fields }: Omit<BundleRecord, 'created'>,
): Promise<{ id: number; isChanged: boolean }> {
  return inTransaction(store, async ({ db, now }) => {
    const values = { list, owner, name, is_public: bit(fields.public) };
    const holder = await loadBundle(db, { id });
    const wasAdopted = id <= OWN_IDS_AFTER && holder?.owner === owner && holder.list === list;
    const known = (await loadBundle(db, { owner, name })) ?? (wasAdopted ? holder : undefined);
    const row = known ?? (await insertBundle(db, store, { ...values, ...(!holder && { id }), created: now }));
    const held = (await loadBundlePatches(db, [row.id])).map(({ message_id }) => message_id);
    const isChanged =
      !known || JSON.stringify([row, held]) !== JSON.stringify([{ ...row, ...values }, patches]);
    if (isChanged) {
      await giveUserId(db, owner);
      await updateBundleRow(db, { ...row, ...values });
      await replaceBundlePatches(db, row.id, patches);
    }
    return { id: row.id, isChanged };
  });
}
