import type { Store } from '../../store/dialect/dialect.ts';
import { countByList, hasMailOn, loadListNames } from '../../store/read/lists.ts';
import { toIso } from '../phrases/time.ts';
import { BadInput } from '../errors.ts';

/** Returns each list that has mail, with its counts and its first and last dates. */
export async function summariseLists(store: Store, _options: object) {
  return (await countByList(store.read)).map((list) => ({
    ...list,
    first: toIso(list.first),
    last: toIso(list.last),
  }));
}

export function listHasMail(store: Store, name: string): Promise<boolean> {
  return hasMailOn(store.read, name);
}

/** A list's name as someone typed it, for a use case that would just find nothing on an unknown one. */
export async function requireListName(store: Store, typed: string | undefined): Promise<string | undefined> {
  const list = typed?.toLowerCase();
  if (list === undefined || (!list.includes('\0') && (await listHasMail(store, list)))) return list;
  throw new BadInput(
    `the archive has no list "${typed}"; it has ${(await loadListNames(store.read)).join(', ') || 'none'}`,
  );
}
