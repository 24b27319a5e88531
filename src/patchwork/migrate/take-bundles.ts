import {
  loadBundle,
  loadBundlePatches,
  loadBundlesFor,
  updateBundleRow,
} from '../../store/bundles/bundles.ts';
import { loadMigrated, saveMigrated } from '../store/migrated.ts';
import { bit } from '../../store/schema.ts';
import { adoptBundle } from './adopt-bundle.ts';
import { inTransaction } from '../../archive/transaction.ts';
import { idKindOf } from '../model/ids.ts';
import { Bundle } from './answers.ts';
import { fieldKey, planChanges } from './merge.ts';
import { ACTOR, type Migration, type SurveyedPatch } from './migration.ts';
import { findOnList } from './take-ids.ts';
import { tryToList, tryToRead } from './take-mail.ts';
import { takeUsers } from './take-profiles.ts';

/** The first such field after a separator is Patchwork's own. A patch's sender may have written more. */
const ID_IN_MBOX = /^From patchwork .*\r?\n(?:.+\r?\n){0,20}?X-Patchwork-Id: (\d+)/gm;

/** The API gives a bundle's patches by date. Only its mbox has them in the owner's order. */
async function readOrder(
  migration: Migration,
  { patches, mbox: link }: Bundle,
): Promise<number[] | undefined> {
  const ids = patches.map(({ id }) => id);
  if (!link || ids.length < 2) return ids;
  const mbox = await tryToRead(migration, () => migration.client.download(link));
  if (!mbox) return undefined;
  const inMbox = Array.from(mbox.toString('latin1').matchAll(ID_IN_MBOX), ([, id]) => Number(id));
  const members = new Set(ids);
  return [...new Set([...inMbox.filter((id) => members.has(id)), ...ids])];
}

const ownerOf = ({ owner }: Bundle) => owner?.username ?? ACTOR;

async function findOurs({ store, list }: Migration, bundle: Bundle) {
  const [{ id, name }, owner] = [bundle, ownerOf(bundle)];
  const byId = await loadBundle(store.read, { id });
  return byId?.owner === owner && byId.list === list ? byId : loadBundle(store.read, { owner, name });
}

async function takeBundle(migration: Migration, bundle: Bundle, surveyed: Map<number, SurveyedPatch>) {
  const { store, list } = migration;
  const { id, name } = bundle;
  const owner = ownerOf(bundle);
  await inTransaction(store, ({ db }) => takeUsers(db, migration, [bundle.owner]));
  const row = await findOurs(migration, bundle);
  let order = await readOrder(migration, bundle);
  if (!order) {
    migration.report('left-out', `left out the order of bundle ${id} ("${name}"), which only its mbox gives`);
    if (row) return;
    order = bundle.patches.map((patch) => patch.id);
  }
  const members = order.flatMap((each) => surveyed.get(each) ?? []);
  const rows = await findOnList(store.read, list, members);
  const patches = members.flatMap(({ messageId }) => {
    const row = rows.get(messageId);
    return row && idKindOf(row) === 'patch' ? messageId : [];
  });
  if (patches.length < order.length)
    migration.report(
      'left-out',
      `bundle ${id} ("${name}") has only ${patches.length} of its ${order.length} patches here`,
    );

  const held = row ? (await loadBundlePatches(store.read, [row.id])).map(({ message_id }) => message_id) : [];
  const ours = row ? `${row.name}${row.is_public ? '' : ' (private)'}: ${held.join(', ')}` : null;
  const field = { of: `bundle ${id}`, name: 'content', theirs: `${name}: ${patches.join(', ')}`, ours };
  const { changed, remember } = await planChanges(store.read, migration, [field]);
  if (changed.length > 0) {
    if (row && row.name !== name) {
      if (await loadBundle(store.read, { owner, name }))
        return migration.report('set-here', `kept bundle ${id}: ${owner} has another named "${name}" here`);
      await inTransaction(store, ({ db }) => updateBundleRow(db, { ...row, name }));
    }
    const adopted = await adoptBundle(store, { id, list, owner, name, public: true, patches });
    migration.changes.bundles++;
    if (adopted.id !== id)
      migration.report(
        'id-taken',
        `the bundle id ${id} is already taken, so "${name}" has the id ${adopted.id}`,
      );
  }
  await inTransaction(store, ({ db }) => remember(db));
}

/** A bundle that Patchwork no longer shows was deleted or made private. It becomes private here, which loses nothing. */
function followVisibility(migration: Migration, shown: Set<number>): Promise<void> {
  const keyOf = (id: number, name: string) => fieldKey(migration, { of: `bundle ${id}`, name });
  return inTransaction(migration.store, async ({ db }) => {
    const rows = await loadBundlesFor(db, undefined);
    for (const id of shown) {
      const row = await loadBundle(db, { id });
      if (row && !row.is_public) rows.push(row);
    }
    const migrated = await loadMigrated(
      db,
      rows.flatMap(({ id }) => [keyOf(id, 'content'), keyOf(id, 'visibility')]),
    );
    for (const row of rows.filter(({ list }) => list === migration.list)) {
      const now = shown.has(row.id) ? 'shown' : 'hidden';
      // Format 2 noted only the content of a bundle.
      const last =
        migrated.get(keyOf(row.id, 'visibility')) ??
        (migrated.has(keyOf(row.id, 'content')) ? 'shown' : undefined);
      if (now === (last ?? 'hidden')) continue;
      await saveMigrated(db, keyOf(row.id, 'visibility'), now);
      if (last === undefined || row.is_public === bit(now === 'shown')) continue;
      await updateBundleRow(db, { ...row, is_public: bit(now === 'shown') });
      migration.changes.bundles++;
    }
  });
}

/** With a token, Patchwork also lists that user's private bundles. They are left there. */
export async function takeBundles(migration: Migration, patches: SurveyedPatch[]): Promise<void> {
  const surveyed = new Map(patches.map((patch) => [patch.id, patch]));
  const filters = { project: String(migration.project.id), order: 'id' };
  const listed = await tryToList(migration, 'bundles/', Bundle, filters);
  if (!listed) return;
  const shown = new Set<number>();
  for (const bundle of listed.filter((each) => each.public)) {
    await takeBundle(migration, bundle, surveyed);
    const row = await findOurs(migration, bundle);
    if (row) shown.add(row.id);
  }
  await followVisibility(migration, shown);
}
