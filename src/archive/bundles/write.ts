import {
  deleteBundleRow,
  insertBundle,
  loadBundle,
  loadBundlePatches,
  replaceBundlePatches,
  updateBundleRow,
  type BundleRow,
} from '../../store/bundles/bundles.ts';
import type { Store } from '../../store/dialect/dialect.ts';
import { findByMessageIds, loadLists } from '../../store/index/messages.ts';
import { bit, type Database, type MessageRow } from '../../store/schema.ts';
import { hasScope, type Token } from '../access/tokens.ts';
import { BadInput, Unprocessable } from '../errors.ts';
import { requireList } from '../tracking/action.ts';
import { Forbidden } from '../tracking/refusals.ts';
import { resolveTargets } from '../tracking/targets.ts';
import { requireName, requireText } from '../tracking/validate.ts';
import { inTransaction } from '../transaction.ts';
import { hashPatches, isInCharge, requireBundle } from './read.ts';
import { isCover } from '../settle/current-patch.ts';

/** Patchwork's clients are promised no longer name. */
export const MAX_NAME_LENGTH = 50;
/** A bundle is given in one answer. A merge window of a large subsystem has fewer patches. */
const MAX_BUNDLE_PATCHES = 5000;

export interface BundleFields {
  name: string;
  public: boolean;
  /** Message-IDs, in order. A cover stands for the patches of its series, and a repeated patch counts once. */
  patches: string[];
}

/** A refusal that names the field at fault. */
export class BadBundle extends BadInput {
  constructor(
    readonly field: keyof BundleFields,
    message: string,
  ) {
    super(message);
  }
}

async function parseName(db: Database, typed: string, owner: string, ownId?: number): Promise<string> {
  const name = typed.trim();
  try {
    requireName("the bundle's name", name);
    requireText("the bundle's name", name, MAX_NAME_LENGTH);
  } catch (error) {
    throw error instanceof BadInput ? new BadBundle('name', error.message) : error;
  }
  // The name is a part of Patchwork's address of the bundle, where clients would resolve these.
  if (name === '.' || name === '..') throw new BadBundle('name', `a bundle cannot be named "${name}"`);
  const other = await loadBundle(db, { owner, name });
  if (other && other.id !== ownId)
    throw new BadBundle('name', `${owner} already has a bundle named "${name}"`);
  return name;
}

export function requireFew(count: number): void {
  if (count > MAX_BUNDLE_PATCHES)
    throw new BadBundle('patches', `expected at most ${MAX_BUNDLE_PATCHES} patches, got ${count}`);
}

async function resolvePatches(db: Database, typedIds: string[]): Promise<MessageRow[]> {
  requireFew(typedIds.length);
  const found = await findByMessageIds(db, new Set(typedIds.filter((id) => !id.includes('\0'))));
  const plain = new Map(
    found.filter((row) => row.state && !isCover(row)).map((row) => [row.message_id, row]),
  );
  const patches = new Map<number, MessageRow>();
  // The others go one at a time, since `resolveTargets` puts series before single patches.
  for (const messageId of new Set(typedIds)) {
    const patch = plain.get(messageId);
    const [target] = patch
      ? [{ mails: [patch] }]
      : await resolveTargets(db, [{ messageId, wholeSeries: false }]);
    for (const row of target?.mails ?? []) if (!isCover(row)) patches.set(row.id, row);
    requireFew(patches.size);
  }
  return [...patches.values()];
}

/** Returns the lists that all these patches are on, of which `list` must be one. */
export async function requireCommonList(
  db: Database,
  patches: MessageRow[],
  list?: string,
): Promise<string[]> {
  const rows = await loadLists(
    db,
    patches.map(({ id }) => id),
  );
  const isOn = new Set(rows.map((row) => `${row.message} ${row.list}`));
  let common = list === undefined ? [...new Set(rows.map((row) => row.list))] : [list];
  for (const { id, message_id } of patches) {
    const rest = common.filter((each) => isOn.has(`${id} ${each}`));
    if (rest.length === 0)
      throw new BadBundle(
        'patches',
        `a bundle holds the patches of one list, but <${message_id}> is not on ${common.join(' or ')}`,
      );
    common = rest;
  }
  return common;
}

const savePatches = (db: Database, { id }: BundleRow, patches: MessageRow[]) =>
  replaceBundlePatches(
    db,
    id,
    patches.map(({ message_id }) => message_id),
  );

/** Without `list`, the bundle goes on the list that its patches share. */
export function createBundle(
  store: Store,
  fields: Pick<BundleFields, 'name'> & Partial<BundleFields> & { list?: string },
  actor: Token,
): Promise<BundleRow> {
  return inTransaction(store, async ({ db, now }) => {
    const owner = actor.name;
    const name = await parseName(db, fields.name, owner);
    const patches = await resolvePatches(db, fields.patches ?? []);
    const common = await requireCommonList(db, patches, fields.list);
    if (common.length > 0) requireList(actor, common, 'the bundle');
    const [list, ...others] = common.filter((each) => actor.lists?.includes(each) ?? true);
    if (list === undefined || others.length > 0)
      throw new BadBundle(
        'patches',
        list
          ? `the patches are on ${common.join(' and ')}; name the list`
          : 'expected a patch or a list, got neither',
      );
    const row = await insertBundle(db, store, {
      list,
      owner,
      name,
      is_public: bit(fields.public),
      created: now,
    });
    await savePatches(db, row, patches);
    return row;
  });
}

async function requireOwn(db: Database, id: number, actor: Token): Promise<BundleRow> {
  const row = await requireBundle(db, { id }, actor.name);
  if (!isInCharge({ name: actor.name, isAdmin: hasScope(actor, 'admin') }, row))
    throw new Forbidden(`the bundle belongs to ${row.owner}, but the token is named ${actor.name}`);
  requireList(actor, [row.list], 'the bundle');
  return row;
}

/** The patches keep their order, and the first gets this position, counted from 1. Past the end, they come last. */
interface Move {
  patches: string[];
  position: number;
}

async function movePatches(
  db: Database,
  all: MessageRow[],
  { patches, position }: Move,
): Promise<MessageRow[]> {
  if (!Number.isInteger(position) || position < 1)
    throw new BadBundle('patches', `expected a position of 1 or more, got ${position}`);
  const named = await resolvePatches(db, patches);
  const held = new Set(all.map(({ id }) => id));
  const absent = named.find(({ id }) => !held.has(id));
  if (absent)
    throw new BadBundle('patches', `<${absent.message_id}> is not in the bundle, so it cannot be moved`);
  const moved = new Set(named.map(({ id }) => id));
  return all
    .filter(({ id }) => !moved.has(id))
    .toSpliced(position - 1, 0, ...all.filter(({ id }) => moved.has(id)));
}

export type BundleChange = Partial<BundleFields> & { add?: string[]; remove?: string[]; move?: Move };

/**
 * `patches` replaces the bundle's patches. Then `add` appends some, `remove` takes some out and `move` moves some.
 * Those three act on what the bundle holds by then, so they lose nothing that their sender has not seen.
 */
export function updateBundle(
  store: Store,
  id: number,
  change: BundleChange,
  actor: Token,
): Promise<BundleRow & { added: number }> {
  return inTransaction(store, async ({ db }) => {
    const row = await requireOwn(db, id, actor);
    if (change.name !== undefined) row.name = await parseName(db, change.name, row.owner, id);
    if (change.public !== undefined) row.is_public = bit(change.public);
    await updateBundleRow(db, row);
    if (!change.patches && !change.add && !change.remove && !change.move) return { ...row, added: 0 };

    const kept = change.patches
      ? await resolvePatches(db, change.patches)
      : await loadBundlePatches(db, [id]);
    const held = new Set(kept.map((patch) => patch.id));
    const added = (await resolvePatches(db, change.add ?? [])).filter((patch) => !held.has(patch.id));
    const removed = new Set((await resolvePatches(db, change.remove ?? [])).map((patch) => patch.id));
    const patches = [...kept, ...added].filter((patch) => !removed.has(patch.id));
    requireFew(patches.length);
    await requireCommonList(db, patches, row.list);
    await savePatches(db, row, change.move ? await movePatches(db, patches, change.move) : patches);
    return { ...row, added: added.length };
  });
}

/** With `seen`, which is from `hashPatches`, a bundle that holds other patches by now is kept. */
export function deleteBundle(store: Store, id: number, actor: Token, seen?: string): Promise<BundleRow> {
  return inTransaction(store, async ({ db }) => {
    const row = await requireOwn(db, id, actor);
    if (seen !== undefined && seen !== hashPatches(await loadBundlePatches(db, [id])))
      throw new Unprocessable(
        "the bundle's patches have changed since you looked; look again before you delete it",
      );
    await deleteBundleRow(db, id);
    return row;
  });
}
