import type { Store } from '../../store/dialect/dialect.ts';
import { countByList, hasMailOn } from '../../store/read/lists.ts';
import { toIso } from '../phrases/time.ts';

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
