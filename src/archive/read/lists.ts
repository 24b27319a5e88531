import { index, sort, union } from 'd3-array';
import type { Store } from '../../store/dialect/dialect.ts';
import { loadThankingLists } from '../../store/events/thanks.ts';
import { loadListContents } from '../../store/read/list-contents.ts';
import {
  countByList,
  hasMailOn,
  loadList,
  loadListNames,
  loadListRows,
  type ListRow,
} from '../../store/read/lists.ts';
import type { Database } from '../../store/schema.ts';
import { toIso } from '../phrases/time.ts';
import { BadInput } from '../errors.ts';

function toProfile(row: ListRow | undefined, isPrivate: boolean) {
  return {
    description: row?.description ?? null,
    address: row?.address ?? null,
    subscribe: row?.subscribe ?? null,
    clonable: !!row?.is_clonable && !isPrivate,
  };
}

/** What a list says of itself. */
export type ListProfile = ReturnType<typeof toProfile>;

/** The address that people post to, in lower case, or null if the operator has not set it. */
export async function postingAddressOf(db: Database, list: string): Promise<string | null> {
  return (await loadList(db, list))?.address ?? null;
}

/** What the pages of a list, or of all lists, show around their content. */
export async function readListOutline({ read: db }: Store, list: string | undefined, isPrivate = false) {
  const row = list === undefined ? undefined : await loadList(db, list);
  return { profile: toProfile(row, isPrivate), has: await loadListContents(db, list) };
}

export type ListOutline = Awaited<ReturnType<typeof readListOutline>>;

/** Returns each list that has mail, with its profile, its counts and its first and last dates. */
export async function summariseLists(
  store: Store,
  { isPrivate = false, withEmpty = false }: { isPrivate?: boolean; withEmpty?: boolean },
) {
  const rows = index(await loadListRows(store.read), ({ name }) => name);
  const counted = index(await countByList(store.read), ({ name }) => name);
  const thanking = await loadThankingLists(store.read);
  return sort(union(counted.keys(), withEmpty ? rows.keys() : [])).map((name) => {
    const { messages = 0, patches = 0, first = null, last = null } = counted.get(name) ?? {};
    const profile = toProfile(rows.get(name), isPrivate);
    return {
      name,
      messages,
      patches,
      first: toIso(first),
      last: toIso(last),
      ...profile,
      thank: thanking.has(name),
    };
  });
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
